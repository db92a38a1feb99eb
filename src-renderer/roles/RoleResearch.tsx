import { useState, type ReactElement } from 'react';
import { CartesianGrid, Line, LineChart, ReferenceLine, XAxis, YAxis } from 'recharts';
import {
  correlationTable,
  describeChange,
  gainsByLayer,
  heatMap,
  interventions,
  isNoise,
  signed,
  type Intervention,
} from '../../src-main/contract/role-tables';
import type { RoleView, Search } from '../../src-main/contract/roles';
import { Finding, Legend, ScoreTable } from '../scores/parts';
import { Choice } from '../ui/Choice';
import { useCall } from '../ui/use-call';
import { HeatTable } from './HeatTable';

const colours = { 1: 'var(--good)', 3: 'var(--conflict)' };
/** A change of this much gets the deepest shade. */
const hottest = 0.2;

function LayerChart({ name, search }: { name: string; search: Search }): ReactElement {
  const gains = gainsByLayer(search);
  return (
    <Finding
      title={`By layer: ${name}`}
      meaning="The change in points on the validation questions. A direction that was dropped early saw only a few, so read the trend and not one point."
    >
      <LineChart responsive width="100%" height={220} margin={{ top: 10, right: 10 }} accessibilityLayer={false}>
        <CartesianGrid vertical={false} />
        <XAxis
          dataKey="layer"
          type="number"
          domain={['dataMin', 'dataMax']}
          allowDecimals={false}
          tickLine={false}
          height={44}
          label={{ value: 'Layer', position: 'insideBottom' }}
        />
        <YAxis tickFormatter={signed} tickLine={false} width={44} />
        <ReferenceLine y={0} stroke="var(--muted)" strokeDasharray="4 4" />
        {Object.entries(colours).map(([coefficient, colour]) => (
          <Line
            key={coefficient}
            data={gains.filter((one) => one.coefficient === Number(coefficient))}
            dataKey="gain"
            stroke={colour}
            strokeWidth={2}
            dot={{ fill: colour, r: 2 }}
            isAnimationActive={false}
          />
        ))}
      </LineChart>
      <Legend
        names={Object.keys(colours).map((coefficient) => `Coefficient ${coefficient}`)}
        colours={Object.values(colours)}
      />
    </Finding>
  );
}

export function RoleResearch({
  model,
  roles,
  selected,
}: {
  model: string;
  roles: RoleView[];
  selected: RoleView;
}): ReactElement {
  const [intervention, setIntervention] = useState<Intervention>('added');
  const { value: analysis, failure } = useCall('roles.analyse', { model }, roles);
  const { categories, rows } = heatMap(roles, intervention);
  const heated = rows.map(({ name, home, cells }) => ({
    name,
    cells: cells.map(
      (cell, column) =>
        cell && {
          text: signed(cell.value),
          title: describeChange(cell),
          heat: cell.value / hottest,
          bold: !isNoise(cell),
          outlined: categories[column] === home,
        },
    ),
  }));
  const { roles: names = [], cosines = [], layer } = analysis?.similarity ?? {};
  return (
    <div className="sheet">
      <Finding
        title="Roles by category"
        meaning={
          rows.length > 0
            ? 'The change in right answers on the test questions, in points. Only a bold figure is beyond noise, and one in twenty is bold by chance. The outline marks the category that a direction was chosen on.'
            : 'Set a role a quiz, and its results appear here.'
        }
      >
        {rows.length > 0 && (
          <>
            <div className="role-plan">
              <Choice label="Show" value={intervention} options={interventions} onChange={setIntervention} />
            </div>
            <HeatTable label={interventions[intervention]} columns={categories} rows={heated} />
          </>
        )}
      </Finding>
      {selected.vector?.search && <LayerChart name={selected.name} search={selected.vector.search} />}
      {failure && <p className="failure">{failure}</p>}
      <Finding
        title="How alike the roles are"
        meaning={
          names.length > 1
            ? `The cosine of their directions at layer ${layer}. Two roles near 1 add nothing to each other.`
            : 'This needs two roles.'
        }
      >
        {names.length > 1 && (
          <HeatTable
            label="Similarity"
            columns={names}
            rows={cosines.map((row, at) => ({
              name: names[at]!,
              cells: row.map((heat) => ({ text: heat.toFixed(2), heat })),
            }))}
          />
        )}
      </Finding>
      <Finding
        title="Across models"
        meaning={
          analysis?.correlations.length
            ? 'Whether the same roles help in the same categories on two models.'
            : 'Set the same roles the same quiz on two models to compare them.'
        }
      >
        {analysis && analysis.correlations.length > 0 && (
          <ScoreTable label="Rank correlation" table={correlationTable(analysis)} />
        )}
      </Finding>
    </div>
  );
}
