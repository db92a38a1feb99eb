import { html, raw } from 'hono/html';
import { tunedArm, type RunView } from '../contract/evaluations';
import { kinds } from '../contract/queries';
import {
  armsMeaning,
  caveatsOf,
  dimensionTable,
  examMeaning,
  examTable,
  headlineTable,
  kindTable,
  type ArmResult,
  type Table,
} from '../contract/score-tables';
import { findArm } from '../contract/scores';

const style = `
  :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
  body { max-width: 1080px; margin: 40px auto; padding: 0 20px; }
  h1, h2 { font-family: Georgia, serif; margin: 1.6em 0 0.3em; }
  table { border-collapse: collapse; width: 100%; margin: 12px 0; font-size: 13.5px; font-variant-numeric: tabular-nums; }
  th, td { padding: 6px 10px 6px 0; border-bottom: 1px solid #8884; text-align: left; vertical-align: top; overflow-wrap: break-word; }
  summary { cursor: pointer; padding: 4px 0; }`;

function table({ head, rows }: Table): ReturnType<typeof html> {
  return html`<table>
    <tr>
      ${head.map((cell) => html`<th>${cell}</th>`)}
    </tr>
    ${rows.map(
      (cells) =>
        html`<tr>
          ${cells.map((cell) => html`<td>${cell}</td>`)}
        </tr>`,
    )}
  </table>`;
}

/** One file that runs no script and fetches nothing. The template escapes all that is put into it. */
export async function reportPage(run: RunView, results: ArmResult[]): Promise<string> {
  const replies = run.queries.map(({ kind, question, response, before }, at) => {
    const rows = results.map(({ title, outcomes }) => [
      title,
      outcomes[at]!.reply.text,
      outcomes[at]!.mean?.toFixed(2) ?? 'not judged',
    ]);
    return html`<details>
      <summary>${kind}: ${question}</summary>
      ${before && html`<p>After “${before.message}” and the reply “${before.reply}”</p>`}
      ${table({ head: ['Played with', 'Reply', 'Score'], rows: [['Reference', response, ''], ...rows] })}
    </details>`;
  });
  const page = await html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
      <title>${run.character}: scores</title>
      ${raw(`<style>${style}</style>`)}
      <h1>${run.character}</h1>
      <p>
        ${run.queries.length} test queries on ${run.model.name}, seed ${run.seed}, threshold
        ${findArm(run, tunedArm).gate!.threshold.toFixed(2)}, ${run.madeAt.slice(0, 10)}. ${armsMeaning} Scores run from
        0 to 2, and brackets hold 95% intervals.
        ${run.stale && 'The character, its queries or its tuning have changed since.'}
      </p>
      ${table(headlineTable(results))} ${caveatsOf(run, results).map((note) => html`<p>${note}</p>`)}
      <h2>By kind</h2>
      <p>Contextual is the mean of setting and profile conflicts; parametric, of fact and absent ones.</p>
      ${table(kindTable(results))}
      <h2>By dimension</h2>
      ${table(dimensionTable(run, results))}
      ${kinds.map(
        (kind) =>
          html`<details>
            <summary>Only ${kind} queries</summary>
            ${table(dimensionTable(run, results, kind))}
          </details>`,
      )}
      <h2>The judge’s exam</h2>
      <p>${examMeaning(run.exam)}</p>
      ${table(examTable(run.exam))}
      <h2>Replies</h2>
      ${replies}
    </html>`;
  return page.toString();
}
