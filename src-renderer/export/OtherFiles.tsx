import { useState, type ReactElement } from 'react';
import { conflictKinds, type ConflictKind } from '../../src-main/contract/queries';
import { useBusy } from '../jobs/store';
import { useTuning, type Pair } from '../tuning/store';
import { Choice } from '../ui/Choice';
import { Field } from '../ui/Field';
import { FileButton } from '../ui/FileButton';
import { kindLabels } from '../ui/kinds';
import { exportVector, importPack, importVector } from './store';

const directions = {
  all: 'All kinds together',
  ...(Object.fromEntries(conflictKinds.map((kind) => [kind, kindLabels[kind].name])) as Record<ConflictKind, string>),
};

function PlainVectors({ pair, imported }: { pair: Pair; imported?: string }): ReactElement {
  const [direction, setDirection] = useState<keyof typeof directions>('all');
  const input = { ...pair, kind: direction === 'all' ? undefined : direction };
  return (
    <details>
      <summary>Plain control vectors</summary>
      <p className="muted small">
        For llama.cpp or LLamaSharp, with the strength baked in. A plain vector is always on: it has no gate, so it
        steers good questions too.
      </p>
      <Choice label="Rejection direction" value={direction} options={directions} onChange={setDirection} />
      <div className="inline">
        <button onClick={() => exportVector({ ...input, format: 'gguf' })}>Save as GGUF</button>
        <button onClick={() => exportVector({ ...input, format: 'f32' })}>Save as raw floats</button>
      </div>
      <p className="muted small">
        {imported
          ? `Rejections now add ${imported}.`
          : 'A vector from repeng or llama-cvector-generator can take this direction’s place.'}
      </p>
      <FileButton accept=".gguf" multiple={false} onFiles={([file]) => file && importVector(pair, file)}>
        Use a control vector…
      </FileButton>
    </details>
  );
}

export function OtherFiles({ pair }: { pair?: Pair }): ReactElement {
  const tuning = useTuning((state) => state.tuning);
  const [folder, setFolder] = useState('');
  return (
    <fieldset className="other-files" disabled={useBusy()}>
      <details>
        <summary>Import a pack</summary>
        <p className="muted small">Its characters come back with their tunings. Nothing that you have is replaced.</p>
        <Field label="The pack’s folder" value={folder} onChange={setFolder} />
        <button disabled={!folder.trim()} onClick={() => void importPack(folder)}>
          Import the pack
        </button>
      </details>
      {pair && tuning && <PlainVectors pair={pair} imported={tuning.importedDirection} />}
    </fieldset>
  );
}
