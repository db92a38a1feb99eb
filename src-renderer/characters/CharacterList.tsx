import type { ReactElement } from 'react';
import { select } from '../selection';
import { FileButton } from '../ui/FileButton';
import { importCards } from './imports';
import { useCharacters } from './store';

export function CharacterList(): ReactElement {
  const { list, selectedId } = useCharacters();
  return (
    <nav className="sidebar" aria-label="Characters">
      <div className="brand">Offbook</div>
      <h2 className="eyebrow">Characters</h2>
      <ul>
        {list.map(({ id, name }) => (
          <li key={id}>
            <button aria-current={id === selectedId} title={id} onClick={() => void select({ character: id })}>
              <span className="initial" aria-hidden>
                {[...name][0]}
              </span>
              <span className="name">{name}</span>
            </button>
          </li>
        ))}
      </ul>
      <FileButton onFiles={importCards}>Import a card…</FileButton>
    </nav>
  );
}
