import { lazy, Suspense, useEffect, useMemo, useState, type ReactElement } from 'react';
import type { CallOutput } from '../../src-main/contract/calls';
import { Chat } from '../chat/Chat';
import { Editor } from '../editor/Editor';
import { ExportScreen } from '../export/ExportScreen';
import { useJob } from '../jobs/store';
import { useModels } from '../models/store';
import { QueryScreen } from '../queries/QueryScreen';
import { select } from '../selection';
import { useTuning } from '../tuning/store';
import { TuneScreen } from '../tuning/TuneScreen';
import { Menu } from '../ui/Menu';
import { deleteCharacter, duplicateCharacter, exportCharacter } from './actions';
import { useCharacters, type Tab } from './store';

// The chart library is most of the bundle, and the first screen has no chart.
const TuningPanel = lazy(() => import('../tuning/TuningPanel'));

const RolesScreen = lazy(() => import('../roles/RolesScreen'));
const ScoresScreen = lazy(() => import('../scores/ScoresScreen'));

const tabs: Tab[] = ['Character', 'Queries', 'Roles', 'Chat', 'Scores', 'Export'];
const addModel = 'add';

export function CharacterScreen({ character }: { character: CallOutput<'characters.describe'> }): ReactElement {
  const { id } = character;
  const tab = useCharacters((state) => state.tab);
  const name = useCharacters(({ list }) => list?.find((one) => one.id === id)?.name);
  const { list: models, selectedId: modelId } = useModels();
  const { loadedFor, tuning } = useTuning();
  const [adding, setAdding] = useState(false);
  const pair = useMemo(() => (modelId ? { character: id, model: modelId } : undefined), [id, modelId]);
  // A job's failure belongs to the screen that ran it.
  useEffect(() => useJob.setState({ failure: undefined }), [tab]);
  const chatting = tab === 'Chat' && loadedFor?.character === id && loadedFor.model === modelId;

  return (
    <>
      <header className="spread">
        <div className="title">
          <h1>{name}</h1>
        </div>
        <nav className="tabs" aria-label="Steps">
          {tabs.map((one) => (
            <button key={one} aria-current={one === tab} onClick={() => void select({ tab: one })}>
              {one}
            </button>
          ))}
        </nav>
        <div className="inline">
          {modelId && (
            <select
              aria-label="Model"
              value={adding && chatting ? addModel : modelId}
              onChange={({ target }) => {
                setAdding(target.value === addModel);
                void select(target.value === addModel ? { tab: 'Chat' } : { model: target.value });
              }}
            >
              {models.map((model) => (
                <option key={model.id} value={model.id}>
                  {model.name}
                </option>
              ))}
              <option value={addModel}>Another model…</option>
            </select>
          )}
          <Menu
            label="Card"
            items={[
              { name: 'Export as PNG', note: 'V3, and V2 for older tools', run: () => exportCharacter(id, 'v3.png') },
              { name: 'Export as V2 PNG', run: () => exportCharacter(id, 'v2.png') },
              { name: 'Export as V3 JSON', run: () => exportCharacter(id, 'v3.json') },
              {
                name: 'Export as V2 JSON',
                note: 'has no place for pictures',
                run: () => exportCharacter(id, 'v2.json'),
              },
              { name: 'Export as CHARX', run: () => exportCharacter(id, 'charx') },
              { name: 'Duplicate', run: () => duplicateCharacter(id) },
              { name: 'Delete', note: 'can be undone', run: () => deleteCharacter(id) },
            ]}
          />
        </div>
      </header>
      {tab === 'Character' && <Editor id={id} />}
      {tab === 'Queries' && <QueryScreen character={character} />}
      {tab === 'Roles' && (
        <Suspense>
          <RolesScreen name={character.name} pair={pair} />
        </Suspense>
      )}
      {tab === 'Export' && <ExportScreen pair={pair} />}
      {tab === 'Scores' && (
        <Suspense>
          <ScoresScreen character={character} pair={pair} />
        </Suspense>
      )}
      {chatting && pair && tuning && !adding ? (
        <div className="stage">
          <Chat pair={pair} character={character} tuning={tuning} />
          <Suspense fallback={<aside className="panel" />}>
            <TuningPanel pair={pair} tuning={tuning} />
          </Suspense>
        </div>
      ) : (
        chatting && (
          <TuneScreen key={modelId} character={character} modelId={modelId} onTuned={() => setAdding(false)} />
        )
      )}
    </>
  );
}
