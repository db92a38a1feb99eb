import { useMemo, useState, type KeyboardEvent, type ReactElement } from 'react';
import { fold } from '../../src-main/contract/lookup';
import { select } from '../selection';
import { FileButton } from '../ui/FileButton';
import { Rows } from '../ui/Rows';
import { cardFiles, createCharacter, importCards, restoreCharacter } from './actions';
import { Portrait } from './Portrait';
import { useCharacters } from './store';

export function CharacterList(): ReactElement {
  const { list, deleted, selectedId } = useCharacters();
  const [search, setSearch] = useState('');
  const shown = useMemo(() => {
    const wanted = fold(search).split(' ');
    const has = (text: string): boolean => wanted.every((word) => fold(text).includes(word));
    const found = (list ?? []).filter(({ name, about }) => has(`${name} ${about}`));
    return found.sort((a, b) => Number(has(b.name)) - Number(has(a.name)));
  }, [list, search]);
  const current = shown.findIndex(({ id }) => id === selectedId);

  const onKeyDown = (event: KeyboardEvent): void => {
    const next = shown[{ ArrowDown: current + 1, ArrowUp: current - 1, Enter: Math.max(0, current) }[event.key] ?? -1];
    if (!next) return;
    event.preventDefault();
    void select({ character: next.id });
  };

  return (
    <nav className="sidebar" aria-label="Characters">
      <div className="brand">Offbook</div>
      <input
        type="search"
        aria-label="Search characters"
        placeholder="Search characters"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
        onKeyDown={onKeyDown}
      />
      {search && shown.length === 0 && <p className="muted small">No name, tag or description has that.</p>}
      <Rows items={shown} height={46} current={current}>
        {(character) => (
          <button
            aria-current={character.id === selectedId}
            title={character.id}
            onClick={() => void select({ character: character.id })}
          >
            <Portrait character={character} />
            <span className="name">{character.name}</span>
          </button>
        )}
      </Rows>
      {deleted.length > 0 && (
        <details className="small muted">
          <summary>Deleted ({deleted.length})</summary>
          <ul>
            {deleted.map(({ id, name }) => (
              <li key={id} className="spread">
                <span className="name">{name}</span>
                <button className="quiet" aria-label={`Restore ${name}`} onClick={() => restoreCharacter(id)}>
                  Restore
                </button>
              </li>
            ))}
          </ul>
        </details>
      )}
      <div className="inline">
        <button onClick={createCharacter}>New</button>
        <FileButton accept={cardFiles} onFiles={importCards}>
          Import…
        </FileButton>
      </div>
    </nav>
  );
}
