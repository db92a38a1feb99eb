import type { ReactElement } from 'react';
import { rubric, type Dimension } from '../../src-main/contract/rubric';
import type { DimensionScores } from '../../src-main/contract/scores';

interface Props {
  graded: Dimension[];
  arms: DimensionScores[];
  colours: string[];
}

/** In pixels, for a score of 1. */
const unit = 48;

/** Plain SVG, as it follows the slider and the chart library takes most of a frame to redraw. */
export function RubricRadar({ graded, arms, colours }: Props): ReactElement {
  const pointAt = (place: number, score: number): [number, number] => {
    const angle = (2 * Math.PI * place) / graded.length;
    return [Math.sin(angle) * score * unit, -Math.cos(angle) * score * unit];
  };
  const outline = (scoreOf: (dimension: Dimension) => number): string =>
    graded.map((one, place) => pointAt(place, scoreOf(one))).join(' ');
  return (
    <svg
      viewBox="-175 -135 350 270"
      width="100%"
      height={270}
      role="img"
      aria-label="The table by dimension, as a radar"
    >
      <g fill="none" stroke="var(--line)">
        <polygon points={outline(() => 1)} />
        <polygon points={outline(() => 2)} />
        <path d={graded.map((_, place) => `M0,0L${pointAt(place, 2).join()}`).join('')} />
      </g>
      {graded.map((one, place) => {
        const [x, y] = pointAt(place, 2.2);
        return (
          <text
            key={one}
            x={x}
            y={y}
            dominantBaseline="middle"
            textAnchor={x > 1 ? 'start' : x < -1 ? 'end' : 'middle'}
          >
            {rubric[one].name}
          </text>
        );
      })}
      {arms.map((arm, at) => (
        <polygon
          key={at}
          points={outline((one) => arm[one]?.value ?? 0)}
          stroke={colours[at]}
          strokeWidth={2}
          strokeLinejoin="round"
          fill={colours[at]}
          fillOpacity={0.06}
        />
      ))}
    </svg>
  );
}
