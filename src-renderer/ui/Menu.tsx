import { useId, type ReactElement } from 'react';

export interface MenuItem {
  name: string;
  note?: string;
  run: () => unknown;
}

export function Menu({ label, items }: { label: string; items: MenuItem[] }): ReactElement {
  const id = useId();
  return (
    <>
      <button popoverTarget={id}>{label} ▾</button>
      <div id={id} popover="auto" className="menu">
        {items.map(({ name, note, run }) => (
          <button key={`${name} ${note}`} popoverTarget={id} popoverTargetAction="hide" onClick={run}>
            {name} {note && <span className="muted small">{note}</span>}
          </button>
        ))}
      </div>
    </>
  );
}
