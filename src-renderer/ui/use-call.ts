import { useEffect, useState } from 'react';
import type { CallInput, CallName, CallOutput } from '../../src-main/contract/calls';
import { call } from '../api';
import { allSaved } from '../saving';
import { failureText } from './notices';

interface Result<Name extends CallName> {
  value?: CallOutput<Name>;
  failure?: string;
  /** The value is for an earlier input. */
  outdated: boolean;
}

/** Makes a call once things have been still for `delay` ms, and again when its input or `version` changes. */
export function useCall<Name extends CallName>(
  name: Name,
  input: CallInput<Name>,
  version?: unknown,
  delay = 0,
): Result<Name> {
  const key = JSON.stringify(input);
  const [result, setResult] = useState<Omit<Result<Name>, 'outdated'> & { key?: string }>({});
  useEffect(() => {
    const cancel = new AbortController();
    const ask = (): void =>
      void allSaved()
        .then(() => call(name, JSON.parse(key) as CallInput<Name>, { signal: cancel.signal }))
        .then(
          (value) => setResult({ key, value }),
          (error: unknown) => cancel.signal.aborted || setResult({ key, failure: failureText(error) }),
        );
    const timer = setTimeout(ask, delay);
    return () => (clearTimeout(timer), cancel.abort());
  }, [name, key, version, delay]);
  return { ...result, outdated: result.key !== key };
}
