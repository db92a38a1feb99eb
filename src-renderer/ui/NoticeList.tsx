import type { ReactElement } from 'react';
import { dismiss, useNotices } from './notices';

export function NoticeList(): ReactElement {
  const notices = useNotices((state) => state.notices);
  return (
    <div className="notices" aria-live="polite">
      {notices.map(({ id, text, failed, undo }) => (
        <div key={id} className={failed ? 'notice failure' : 'notice'} role={failed ? 'alert' : undefined}>
          <span>{text}</span>
          {undo && <button onClick={() => (dismiss(id), undo())}>Undo</button>}
          <button className="quiet" onClick={() => dismiss(id)}>
            Dismiss
          </button>
        </div>
      ))}
    </div>
  );
}
