import type { ReactElement } from 'react';
import { percent } from '../../src-main/contract/thresholds';

export interface HeatCell {
  text: string;
  title?: string;
  /** From -1 to 1. */
  heat: number;
  bold?: boolean;
  outlined?: boolean;
}

interface Props {
  label: string;
  columns: string[];
  rows: { name: string; cells: (HeatCell | undefined)[] }[];
}

const shade = (heat: number): string =>
  `color-mix(in srgb, var(--${heat > 0 ? 'good' : 'conflict'}) ${percent(Math.min(1, Math.abs(heat)) * 0.5)}, transparent)`;

export function HeatTable({ label, columns, rows }: Props): ReactElement {
  return (
    <div className="score-table heat">
      <table aria-label={label}>
        <thead>
          <tr>
            <td />
            {columns.map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ name, cells }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {cells.map((cell, column) => (
                <td
                  key={column}
                  title={cell?.title}
                  className={cell?.outlined ? 'outlined' : undefined}
                  style={{ background: shade(cell?.heat ?? 0) }}
                >
                  {cell?.bold ? <strong>{cell.text}</strong> : cell?.text}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
