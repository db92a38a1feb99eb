import { memo, type ReactElement } from 'react';
import type { Range } from '../tuning/score-range';
import type { Pair } from '../tuning/store';
import { KindButtons } from '../ui/KindButtons';
import { GateMeter } from './GateMeter';
import { pin, saveAsQuery, type Turn } from './store';

function Reply({ turn, side }: { turn: Turn; side: 'plain' | 'tuned' }): ReactElement {
  const steered = side === 'tuned' && turn.verdict?.fired;
  const idle = turn.writing ? 'Waiting…' : turn.complete ? 'The model said nothing.' : 'No reply.';
  return (
    <div
      className={steered ? 'reply steered' : 'reply'}
      role="group"
      aria-label={`${side} reply`}
      aria-busy={turn.writing === side}
    >
      {turn[side] || (turn.writing !== side && <span className="muted">{idle}</span>)}
    </div>
  );
}

export const TurnView = memo(function TurnView({
  pair,
  turn,
  index,
  range,
}: {
  pair: Pair;
  turn: Turn;
  index: number;
  range: Range;
}) {
  const { message, verdict, failure, pinnedAs, logged } = turn;
  const pinned = pinnedAs !== undefined || verdict?.pinned;
  const opposite = verdict?.fired ? 'answerable' : (verdict?.kind ?? 'setting');
  return (
    <li className="turn">
      <p className="message">{message}</p>
      {logged && (
        <p className="banner in-the-game">
          In the game the gate {logged.gate.fired ? 'fired' : 'stayed shut'}, at a score of{' '}
          {logged.gate.score.toFixed(2)}.{logged.reply !== null && ` The reply was “${logged.reply}”`}
        </p>
      )}
      {verdict && <GateMeter verdict={verdict} range={range} />}
      <div className="sides">
        <Reply turn={turn} side="plain" />
        <Reply turn={turn} side="tuned" />
      </div>
      {failure && (
        <p className="failure" role="alert">
          {failure}
        </p>
      )}
      {verdict && (
        <div className="spread turn-notes small">
          {verdict.lore || verdict.part ? (
            <details>
              {' '}
              <summary>What it checked</summary> {verdict.part && <p>The sentence “{verdict.part}”</p>}{' '}
              {verdict.lore && <p>Lore: {verdict.lore}</p>}
            </details>
          ) : (
            <span />
          )}
          <span className="inline muted">
            {pinned && 'Pinned: this message always goes your way.'}
            <button className="quiet" onClick={() => void pin(pair, index, message, pinned ? null : opposite)}>
              {pinned ? 'Unpin' : verdict.fired ? 'This was fine' : 'This should be refused'}
            </button>
          </span>
        </div>
      )}
      <div className="inline save-query small muted">
        {turn.savedAs ? 'Saved as a query:' : 'Save as a query:'}
        <KindButtons
          label="Save as a query"
          value={turn.savedAs}
          onChange={(kind) => void saveAsQuery(pair, index, kind)}
        />
      </div>
    </li>
  );
});
