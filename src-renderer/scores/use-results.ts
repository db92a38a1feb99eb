import { useMemo } from 'react';
import { tunedArm, type RunView } from '../../src-main/contract/evaluations';
import { resultOf, resultsOf, type ArmResult } from '../../src-main/contract/score-tables';
import { findArm, outcomesOf } from '../../src-main/contract/scores';

/** Every arm's figures. A new threshold works out only the tuned arm again, from replies that are already graded. */
export function useResults(run: RunView, threshold: number): ArmResult[] {
  const still = useMemo(() => resultsOf(run), [run]);
  const tunedAt = useMemo(() => {
    const [at, baseline] = [outcomesOf(run, findArm(run, tunedArm)), outcomesOf(run, findArm(run))()];
    return (moved: number) => resultOf(run, tunedArm, at(moved), baseline);
  }, [run]);
  return useMemo(
    () => still.map((result) => (result.name === tunedArm ? tunedAt(threshold) : result)),
    [still, tunedAt, threshold],
  );
}
