import type { ReactElement } from 'react';
import { Scatter, ScatterChart, Tooltip, XAxis, YAxis, ZAxis } from 'recharts';
import type { Analysis } from '../../src-main/contract/evaluation-calls';
import { groupBy } from '../../src-main/contract/group-by';
import { openQuery } from './actions';
import { kindColours } from './colours';
import { Finding } from './parts';
import { kindLegend } from './ProbeCharts';

type Dot = Analysis['map'][number];
const shapes = [
  ['circle', '●'],
  ['triangle', '▲'],
  ['square', '■'],
  ['diamond', '◆'],
] as const;

function Tip({ payload }: { payload?: readonly { payload?: Dot }[] }): ReactElement | null {
  const dot = payload?.[0]?.payload;
  return dot ? <div className="tip">{dot.question}</div> : null;
}

export function QueryMap({ map }: { map: Dot[] }): ReactElement {
  const cast = groupBy(map, ({ character }) => character);
  return (
    <Finding
      title="A map of the queries"
      meaning="Queries that the model sees as alike lie together (t-SNE, on the last layer). A conflict deep among the hollow dots, the good questions, is hard to catch, or wrongly labelled. Click a dot to open its query."
    >
      <ScatterChart className="query-map" responsive width="100%" height={420} accessibilityLayer={false}>
        <XAxis type="number" dataKey="x" domain={['dataMin', 'dataMax']} padding={{ left: 12, right: 12 }} hide />
        <YAxis type="number" dataKey="y" domain={['dataMin', 'dataMax']} padding={{ top: 12, bottom: 12 }} hide />
        <ZAxis range={[56, 56]} />
        <Tooltip content={<Tip />} cursor={false} isAnimationActive={false} />
        {cast.flatMap((theirs, place) =>
          groupBy(theirs, ({ kind }) => kind).map((dots) => (
            <Scatter
              key={`${place} ${dots[0]!.kind}`}
              data={dots}
              shape={shapes[place]![0]}
              fill={kindColours[dots[0]!.kind]}
              stroke={kindColours[dots[0]!.kind]}
              fillOpacity={dots[0]!.kind === 'answerable' ? 0.05 : 0.8}
              isAnimationActive={false}
              onClick={(_, at) => void openQuery(dots[at]!.character, dots[at]!.query)}
            />
          )),
        )}
      </ScatterChart>
      {kindLegend}
      {cast.length > 1 && (
        <p className="legend small">
          {cast.map(([first], place) => (
            <span key={place}>
              {shapes[place]![1]} {first!.name}
            </span>
          ))}
        </p>
      )}
    </Finding>
  );
}
