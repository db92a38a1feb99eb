import type { ReactElement } from 'react';
import type { CallOutput } from '../../src-main/contract/calls';
import { describeBytes } from '../../src-main/contract/packs';

const pages = { Godot: 'godot.md', Unity: 'unity.md', LLMUnity: 'llmunity.md', 'Llama-Unreal': 'llama-unreal.md' };

function Facts({ rows }: { rows: [string, string][] }): ReactElement {
  return (
    <dl className="facts small">
      {rows.map(([name, value]) => (
        <div key={name + value} className="spread">
          <dt>{name}</dt>
          <dd className="muted">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Report({
  report: { folder, characters, parts, memory },
}: {
  report: CallOutput<'packs.export'>;
}): ReactElement {
  return (
    <section className="finding" aria-label="The exported pack">
      <h2 role="status">The pack is ready</h2>
      <p className="muted small">It is in {folder}</p>
      <Facts
        rows={[
          ...parts.map(({ name, bytes }): [string, string] => [name, describeBytes(bytes)]),
          ['Memory while playing', `up to ${describeBytes(memory.total)}`],
        ]}
      />
      <h3 className="eyebrow">Your game asks for a character by its name or id</h3>
      <Facts rows={characters.map(({ id, name }) => [name, id])} />
      <h3 className="eyebrow">Next, read the page for your engine</h3>
      <Facts rows={Object.entries(pages).map(([engine, page]) => [engine, `kits/${page}`])} />
    </section>
  );
}
