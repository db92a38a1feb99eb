import type { ReactElement } from 'react';
import { cardFiles, createCharacter, importCards } from './characters/actions';
import { CharacterList } from './characters/CharacterList';
import { CharacterScreen } from './characters/CharacterScreen';
import { useCharacters } from './characters/store';
import { takeFiles } from './queries/actions';
import { DropZone } from './ui/DropZone';
import { FileButton } from './ui/FileButton';
import { NoticeList } from './ui/NoticeList';

function NoCharacters(): ReactElement {
  return (
    <div className="empty">
      <h3>Bring a character</h3>
      <p className="muted">
        Drop a card, a lorebook, a spreadsheet or a text file on this window, or start from a blank page.
      </p>
      <div className="inline">
        <FileButton className="primary" accept={cardFiles} onFiles={importCards}>
          Choose files…
        </FileButton>
        <button onClick={createCharacter}>Start a blank character</button>
      </div>
    </div>
  );
}

export function Studio(): ReactElement {
  const { selected, list, tab } = useCharacters();
  return (
    <div className="studio">
      <CharacterList />
      <main>
        {selected && <CharacterScreen key={selected.id} character={selected} />}
        {list?.length === 0 && <NoCharacters />}
      </main>
      {selected && tab === 'Queries' ? (
        <DropZone
          hint={`Drop queries or a book for ${selected.name}`}
          onFiles={(files) => takeFiles(selected.id, files)}
        />
      ) : (
        <DropZone hint="Drop to import characters" onFiles={importCards} />
      )}
      <NoticeList />
    </div>
  );
}
