import type { CSSProperties, ReactElement } from 'react';
import type { CharacterSummary } from '../../src-main/contract/character-calls';
import { useCall } from '../ui/use-call';

interface Props {
  character: CharacterSummary;
  size?: number;
}

const styleFor = (size?: number): CSSProperties => (size ? ({ '--size': `${size}px` } as CSSProperties) : {});

function Initial({ character, size }: Props): ReactElement {
  return (
    <span className="portrait" style={styleFor(size)} aria-hidden>
      {[...character.name][0]}
    </span>
  );
}

function Picture({ character, size }: Props): ReactElement {
  // The wait spares the rows that only fly past.
  const { value } = useCall('characters.portrait', { character: character.id }, character.portrait, 60);
  if (!value) return <Initial character={character} size={size} />;
  return <img className="portrait" style={styleFor(size)} src={value} alt="" draggable={false} />;
}

export function Portrait(props: Props): ReactElement {
  return props.character.portrait ? <Picture {...props} /> : <Initial {...props} />;
}
