import { useState, type ReactElement } from 'react';
import { fold } from '../../src-main/contract/lookup';
import type { Pair } from '../tuning/store';
import { Choice } from '../ui/Choice';
import { Field } from '../ui/Field';
import { Rows } from '../ui/Rows';
import { replay, showLog, type OpenLog } from './replay';

const filters = { all: 'All turns', fired: 'Where the gate fired', shut: 'Where it stayed shut' };

export function TurnLog({ pair, log }: { pair: Pair; log: OpenLog }): ReactElement {
  const [filter, setFilter] = useState<keyof typeof filters>('all');
  const [search, setSearch] = useState('');
  const shown = log.turns.filter(
    ({ gate, turn, reply }) =>
      (filter === 'all' || gate.fired === (filter === 'fired')) &&
      fold(`${turn.message} ${reply ?? ''}`).includes(fold(search)),
  );
  return (
    <section className="turn-log" aria-label="Turn log">
      <div className="spread">
        <h2>{log.name}</h2>
        <button onClick={() => showLog(false)}>Back to the chat</button>
      </div>
      <p className="muted small">
        Choose a turn to play it again as the player met it. It takes the place of this chat. Then pin it, if the gate
        was wrong.
      </p>
      <div className="pair">
        <Choice label="Show" value={filter} options={filters} onChange={setFilter} />
        <Field label="With the words" value={search} onChange={setSearch} />
      </div>
      {shown.length === 0 && <p className="muted">No turn is like that.</p>}
      <Rows items={shown} height={62} current={-1}>
        {(logged) => (
          <button onClick={() => void replay(pair, logged)}>
            <span className="spread">
              <strong>{logged.turn.message}</strong>
              <span className={logged.gate.fired ? 'conflict small' : 'muted small'}>
                {logged.gate.fired ? 'Gate fired' : 'Gate shut'},{' '}
                {new Date(logged.time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}
              </span>
            </span>
            <span className="muted">{logged.reply ?? 'The game asked only for the gate.'}</span>
          </button>
        )}
      </Rows>
    </section>
  );
}
