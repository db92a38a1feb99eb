import { memo, type ReactElement } from 'react';
import { Scatter, ScatterChart, Tooltip, XAxis, YAxis, ZAxis } from 'recharts';
import { kinds } from '../../src-main/contract/queries';
import type { HeldOutScore } from '../../src-main/contract/tunings';
import { kindLabels } from '../ui/kinds';
import type { Range } from './score-range';

/** The slider and the threshold line are laid over the plot by this width; see `--axis` in tuning.css. */
const axisWidth = 76;
const mostDotsPerKind = 120;

function Question({ payload }: { payload?: readonly { payload?: HeldOutScore }[] }): ReactElement | null {
  const point = payload?.[0]?.payload;
  return point ? <div className="tip">{point.question}</div> : null;
}

/** A row of dots for each kind. It does not depend on the threshold, so moving that never redraws it. */
export const ScoreChart = memo(function ScoreChart({ scores, range }: { scores: HeldOutScore[]; range: Range }) {
  return (
    <ScatterChart
      responsive
      width="100%"
      height={190}
      margin={{ top: 0, right: 8, bottom: 0, left: 0 }}
      accessibilityLayer={false}
    >
      <XAxis type="number" dataKey="score" domain={range} allowDataOverflow hide />
      <YAxis
        type="number"
        dataKey="row"
        domain={[-0.5, kinds.length - 0.5]}
        ticks={kinds.map((_, row) => row)}
        tickFormatter={(row: number) => kindLabels[kinds[row]!].name}
        width={axisWidth}
        axisLine={false}
        tickLine={false}
        tickSize={0}
        reversed
      />
      <ZAxis range={[30, 30]} />
      <Tooltip content={<Question />} cursor={false} isAnimationActive={false} />
      {kinds.map((kind, row) => (
        <Scatter
          key={kind}
          className={kind === 'answerable' ? 'dots good' : 'dots conflict'}
          isAnimationActive={false}
          data={scores
            .filter((point) => point.kind === kind)
            .slice(0, mostDotsPerKind)
            // The golden ratio spreads the dots evenly over the row's height.
            .map((point, index) => ({ ...point, row: row + (((index * 0.618) % 1) - 0.5) * 0.6 }))}
        />
      ))}
    </ScatterChart>
  );
});
