import type { ReactElement } from 'react';
import { Area, Bar, BarChart, CartesianGrid, ComposedChart, Line, ReferenceLine, XAxis, YAxis } from 'recharts';
import type { Analysis } from '../../src-main/contract/evaluation-calls';
import { kinds } from '../../src-main/contract/queries';
import { probeTable } from '../../src-main/contract/score-tables';
import { percent } from '../../src-main/contract/thresholds';
import { kindLabels } from '../ui/kinds';
import { kindColours } from './colours';
import { Finding, Legend, ScoreTable } from './parts';

const chart = {
  responsive: true,
  width: '100%',
  height: 250,
  margin: { top: 10, right: 10 },
  accessibilityLayer: false,
} as const;
const steps = { Plain: 'var(--muted)', Steered: 'var(--conflict)' };

const scale = (
  <>
    <CartesianGrid vertical={false} />
    <YAxis domain={[0, 1]} tickFormatter={percent} tickLine={false} width={44} />
    <ReferenceLine y={0.5} stroke="var(--muted)" strokeDasharray="4 4" />
  </>
);

export const kindLegend = (
  <Legend names={kinds.map((kind) => kindLabels[kind].name)} colours={Object.values(kindColours)} />
);

export function ProbeCharts({ analysis }: { analysis: Analysis }): ReactElement {
  const { layers, edited, seeds } = analysis;
  const change = kinds.map((kind) => ({
    name: kindLabels[kind].name,
    Plain: layers.at(-1)![kind]?.value,
    Steered: edited[kind]?.value,
  }));
  return (
    <>
      <Finding
        title="Where the model notices a conflict"
        meaning={`How often a simple probe on each layer tells a conflict from a good question. The dashed line is a coin toss, and the bands span ${seeds} seeds. If setting or fact stays near the dashes, this model barely notices them, and a larger one will help. The probe is never taught profile or absent, so a low line there only means that they look unlike the other two.`}
      >
        <ComposedChart {...chart} data={layers.map((accuracies, layer) => ({ ...accuracies, layer }))}>
          {scale}
          <XAxis dataKey="layer" tickLine={false} height={44} label={{ value: 'Layer', position: 'insideBottom' }} />
          {kinds.flatMap((kind) => [
            <Area
              key={`${kind} band`}
              dataKey={`${kind}.interval`}
              fill={kindColours[kind]}
              fillOpacity={0.12}
              stroke="none"
              isAnimationActive={false}
            />,
            <Line
              key={kind}
              dataKey={`${kind}.value`}
              stroke={kindColours[kind]}
              strokeWidth={2}
              dot={false}
              isAnimationActive={false}
            />,
          ])}
        </ComposedChart>
        {kindLegend}
      </Finding>
      <Finding
        title="Before and after steering"
        meaning="The same probe on the last layer, just before the reply. A taller steered bar means that the gate’s decision reaches the point where words are chosen. It does not mean that the model knows more."
      >
        <BarChart {...chart} data={change}>
          {scale}
          <XAxis dataKey="name" tickLine={false} />
          {Object.entries(steps).map(([step, colour]) => (
            <Bar key={step} dataKey={step} fill={colour} maxBarSize={36} isAnimationActive={false} />
          ))}
        </BarChart>
        <Legend names={Object.keys(steps)} colours={Object.values(steps)} />
        <details>
          <summary className="small">Both charts as a table</summary>
          <ScoreTable label="Probe accuracy" table={probeTable(analysis)} />
        </details>
      </Finding>
    </>
  );
}
