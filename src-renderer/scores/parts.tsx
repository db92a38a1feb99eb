import { memo, type ReactElement, type ReactNode } from 'react';
import type { Table } from '../../src-main/contract/score-tables';

const Cell = memo(function Cell({ text }: { text: string }) {
  const [, figure = text, interval] = /^(.*?) \((.*)\)$/.exec(text) ?? [];
  return (
    <td>
      {figure} {interval && <span className="muted">{interval}</span>}
    </td>
  );
});

/** `above` is a row of group headings. */
export function ScoreTable({ label, table, above }: { label: string; table: Table; above?: ReactNode }): ReactElement {
  return (
    <div className="score-table">
      <table aria-label={label}>
        <thead>
          {above}
          <tr>
            {table.head.map((name, column) => (
              <th key={column} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.rows.map(([name, ...cells], row) => (
            <tr key={row}>
              <th scope="row">{name}</th>
              {cells.map((text, column) => (
                <Cell key={column} text={text} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Legend({ names, colours }: { names: string[]; colours: string[] }): ReactElement {
  return (
    <ul className="legend small">
      {names.map((name, at) => (
        <li key={at}>
          <i style={{ background: colours[at] }} /> {name}
        </li>
      ))}
    </ul>
  );
}

/** A heading, and what it means for the author. */
export function Finding({
  title,
  meaning,
  children,
}: {
  title: string;
  meaning: string;
  children?: ReactNode;
}): ReactElement {
  return (
    <section className="finding">
      <h2>{title}</h2>
      <p className="muted small">{meaning}</p>
      {children}
    </section>
  );
}
