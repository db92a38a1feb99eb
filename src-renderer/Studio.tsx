import { lazy, Suspense, useMemo, useState, type ReactElement } from 'react';
import type { CallOutput } from '../src-main/contract/calls';
import { CharacterList } from './characters/CharacterList';
import { importQueries } from './characters/imports';
import { useCharacters } from './characters/store';
import { Chat } from './chat/Chat';
import { useModels } from './models/store';
import { select } from './selection';
import { useTuning } from './tuning/store';
import { TuneScreen } from './tuning/TuneScreen';
import { FileButton } from './ui/FileButton';
import { NoticeList } from './ui/NoticeList';

// The chart library is most of the bundle, and the first screen has no chart.
const TuningPanel = lazy(() => import('./tuning/TuningPanel'));

const addModel = 'add';

function CharacterScreen({ character }: { character: CallOutput<'characters.describe'> }): ReactElement {
  const { list: models, selectedId: modelId } = useModels();
  const { loadedFor, tuning } = useTuning();
  const [adding, setAdding] = useState(false);
  const pair = useMemo(
    () => (modelId ? { character: character.id, model: modelId } : undefined),
    [character.id, modelId],
  );
  const loaded = loadedFor?.character === character.id && loadedFor.model === modelId;
  const queryCount = Object.values(character.queries).reduce((sum, count) => sum + count, 0);

  return (
    <>
      <header className="spread">
        <div className="title">
          <h1>{character.name}</h1>
          <p className="muted small">
            {queryCount || 'No'} queries · {character.loreEntries || 'no'} lore entries
          </p>
        </div>
        <div className="inline">
          <FileButton onFiles={(files) => importQueries(character.id, files)}>Import queries…</FileButton>
          {modelId && (
            <select
              aria-label="Model"
              value={adding ? addModel : modelId}
              onChange={({ target }) => {
                setAdding(target.value === addModel);
                if (target.value !== addModel) void select({ model: target.value });
              }}
            >
              {models.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
              <option value={addModel}>Another model…</option>
            </select>
          )}
        </div>
      </header>
      {loaded && pair && tuning && !adding ? (
        <div className="stage">
          <Chat pair={pair} character={character} tuning={tuning} />
          <Suspense fallback={<aside className="panel" />}>
            <TuningPanel pair={pair} tuning={tuning} />
          </Suspense>
        </div>
      ) : (
        loaded && <TuneScreen key={modelId} character={character} modelId={modelId} onTuned={() => setAdding(false)} />
      )}
    </>
  );
}

export function Studio(): ReactElement {
  const character = useCharacters((state) => state.selected);
  return (
    <div className="studio">
      <CharacterList />
      <main>{character && <CharacterScreen key={character.id} character={character} />}</main>
      <NoticeList />
    </div>
  );
}
