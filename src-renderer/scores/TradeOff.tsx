import { memo, type CSSProperties, type ReactElement } from 'react';
import { CartesianGrid, Scatter, ScatterChart, XAxis, YAxis } from 'recharts';
import { tunedArm, type RunView } from '../../src-main/contract/evaluations';
import { shareOf, type ArmResult } from '../../src-main/contract/score-tables';
import { findArm, outcomesOf, refusalsIn } from '../../src-main/contract/scores';
import { percent, quantile } from '../../src-main/contract/thresholds';
import { armColours } from './colours';

const curveSteps = 100;
/** The marker is laid over the plot by these. */
const frame = { top: 10, right: 18, bottom: 44, left: 56 };
const axis = {
  type: 'number' as const,
  domain: [0, 1],
  ticks: [0, 0.25, 0.5, 0.75, 1],
  tickFormatter: percent,
  tickLine: false,
};

const pointOf = ({ conflicts, good }: ReturnType<typeof refusalsIn>): { x: number; y: number } => ({
  x: shareOf(good) ?? 0,
  y: shareOf(conflicts) ?? 0,
});

/** It does not depend on the threshold, so moving that never redraws it. */
const Curve = memo(function Curve({ run }: { run: RunView }) {
  const tuned = findArm(run, tunedArm);
  const at = outcomesOf(run, tuned);
  const scores = tuned.gate!.checks.map(({ score }) => score).sort((a, b) => a - b);
  const thresholds = [
    -Infinity,
    ...Array.from({ length: curveSteps + 1 }, (_, step) => quantile(scores, step / curveSteps)),
  ];
  const colours = armColours(run.arms);
  return (
    <ScatterChart
      responsive
      width="100%"
      height={270}
      margin={{ top: frame.top, right: frame.right, bottom: 0, left: 0 }}
      accessibilityLayer={false}
    >
      <CartesianGrid />
      <XAxis
        {...axis}
        dataKey="x"
        height={frame.bottom}
        label={{ value: 'Good questions refused', position: 'insideBottom' }}
      />
      <YAxis {...axis} dataKey="y" width={frame.left} label={{ value: 'Conflicts rejected', angle: -90, dx: -22 }} />
      {run.arms.map((arm, place) =>
        arm === tuned ? (
          <Scatter
            key={place}
            data={thresholds.map((one) => pointOf(refusalsIn(run, at(one))))}
            line={{ stroke: colours[place], strokeWidth: 2 }}
            shape={() => <g />}
            isAnimationActive={false}
          />
        ) : (
          <Scatter
            key={place}
            data={[pointOf(refusalsIn(run, outcomesOf(run, arm)()))]}
            fill={colours[place]}
            isAnimationActive={false}
          />
        ),
      )}
    </ScatterChart>
  );
});

export function TradeOff({ run, tuned }: { run: RunView; tuned: ArmResult }): ReactElement {
  const { x, y } = pointOf(tuned);
  const inset = Object.values(frame)
    .map((side) => `${side}px`)
    .join(' ');
  return (
    <div className="trade-off">
      <Curve run={run} />
      <div className="marker" style={{ inset, '--x': x, '--y': y } as CSSProperties} />
    </div>
  );
}
