import { useEffect, useMemo, useRef, useState, type ReactElement } from 'react';
import type { CallOutput } from '../../src-main/contract/calls';
import { longestMessage } from '../../src-main/contract/limits';
import type { TuningView } from '../../src-main/contract/tunings';
import { call } from '../api';
import { playsRoles, useRoles } from '../roles/store';
import { scoreRange } from '../tuning/score-range';
import type { Pair } from '../tuning/store';
import { FileButton } from '../ui/FileButton';
import { kindLabels } from '../ui/kinds';
import { notifyFailure } from '../ui/notices';
import { NumberBox } from '../ui/NumberBox';
import { openLog, showLog, useLog } from './replay';
import { chatKey, clearChat, send, sendAgain, useChat } from './store';
import { TurnLog } from './TurnLog';
import { TurnView } from './TurnView';

interface Props {
  pair: Pair;
  character: CallOutput<'characters.describe'>;
  tuning: TuningView;
}

export function Chat({ pair, character, tuning: { scores, goodScores } }: Props): ReactElement {
  const { chats, seed, stop } = useChat();
  const turns = chats[chatKey(pair)];
  const [draft, setDraft] = useState('');
  const range = useMemo(() => scoreRange({ scores, goodScores }), [scores, goodScores]);
  const hasRoles = useRoles(playsRoles);
  const log = useRef<HTMLDivElement>(null);

  useEffect(() => void call('chat.prepare', pair).catch(notifyFailure), [pair]);
  const last = turns?.at(-1);
  useEffect(() => void log.current?.scrollTo({ top: log.current.scrollHeight }), [last]);

  const { log: turnLog, shown } = useLog();
  const ownLog = turnLog?.character === pair.character ? turnLog : undefined;
  if (ownLog && shown) return <TurnLog pair={pair} log={ownLog} />;

  const submit = (): void => {
    if (stop || !draft.trim()) return;
    void send(pair, draft.trim());
    setDraft('');
  };

  return (
    <section className="chat" aria-label="Chat">
      <div className="sides column-titles">
        <h2>
          Plain <span className="muted">the model by itself</span>
        </h2>
        <h2>
          Tuned <span className="muted">{hasRoles ? 'roles and gate' : 'steered when the gate fires'}</span>
        </h2>
      </div>
      <div className="log" ref={log}>
        {turns?.length ? (
          <ol>
            {turns.map((turn, index) => (
              <TurnView key={index} pair={pair} turn={turn} index={index} range={range} />
            ))}
          </ol>
        ) : (
          <div className="empty">
            <h3>Try to catch {character.name} out</h3>
            <p className="muted">Ask about something from another world, get a fact wrong, or just talk.</p>
            {character.examples.map(({ kind, question }) => (
              <button key={kind} className="example" disabled={Boolean(stop)} onClick={() => void send(pair, question)}>
                <span>{question}</span>
                <span className="muted small">{kindLabels[kind].meaning}</span>
              </button>
            ))}
          </div>
        )}
      </div>
      <div className="composer">
        <div className="spread">
          <textarea
            aria-label="Message"
            placeholder={`Say something to ${character.name}`}
            rows={1}
            maxLength={longestMessage}
            autoFocus
            value={draft}
            onChange={({ target }) => setDraft(target.value)}
            onKeyDown={(event) => {
              if (event.key === 'Escape') stop?.();
              if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
              event.preventDefault();
              submit();
            }}
          />
          <button className={stop ? undefined : 'primary'} disabled={!stop && !draft.trim()} onClick={stop ?? submit}>
            {stop ? 'Stop' : 'Send'}
          </button>
        </div>
        <div className="spread small">
          <fieldset className="inline" disabled={!last || Boolean(stop)}>
            <button className="quiet" onClick={() => void sendAgain(pair)}>
              Send the last message again
            </button>
            <button className="quiet" onClick={() => clearChat(pair)}>
              New chat
            </button>
          </fieldset>
          <fieldset className="inline log-buttons" disabled={Boolean(stop)}>
            {ownLog && (
              <button className="quiet" onClick={() => showLog(true)}>
                Back to the log
              </button>
            )}
            <FileButton
              className="quiet"
              accept=""
              multiple={false}
              onFiles={([file]) => file && openLog(pair.character, file)}
            >
              Open a game’s log…
            </FileButton>
          </fieldset>
          <label className="inline muted">
            Seed
            <NumberBox
              label="Seed"
              value={seed}
              min={0}
              max={999_999}
              step={1}
              onChange={(value) => useChat.setState({ seed: Math.round(value) })}
            />
          </label>
        </div>
      </div>
    </section>
  );
}
