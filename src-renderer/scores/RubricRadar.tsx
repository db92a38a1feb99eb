import type { ReactElement } from 'react';
import { PolarAngleAxis, PolarGrid, PolarRadiusAxis, Radar, RadarChart } from 'recharts';
import { rubric, type Dimension } from '../../src-main/contract/rubric';
import type { DimensionScores } from '../../src-main/contract/scores';

interface Props {
  graded: Dimension[];
  arms: DimensionScores[];
  colours: string[];
}

export function RubricRadar({ graded, arms, colours }: Props): ReactElement {
  const data = graded.map((one) => ({ name: rubric[one].name, ...arms.map((arm) => arm[one]?.value) }));
  return (
    <RadarChart responsive width="100%" height={270} data={data} outerRadius="68%" accessibilityLayer={false}>
      <PolarGrid />
      <PolarAngleAxis dataKey="name" />
      <PolarRadiusAxis domain={[0, 2]} tickCount={3} tick={false} axisLine={false} />
      {colours.map((colour, at) => (
        <Radar
          key={at}
          dataKey={String(at)}
          stroke={colour}
          strokeWidth={2}
          fill={colour}
          fillOpacity={0.06}
          isAnimationActive={false}
        />
      ))}
    </RadarChart>
  );
}
