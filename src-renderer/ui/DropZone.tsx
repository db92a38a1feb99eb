import { useEffect, useState, type ReactElement } from 'react';

/** Takes files dropped anywhere on the window. */
export function DropZone({
  hint,
  onFiles,
}: {
  hint: string;
  onFiles: (files: File[]) => unknown;
}): ReactElement | null {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const stop = new AbortController();
    const handle = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setOver(event.type === 'dragover' || (event.type === 'dragleave' && event.relatedTarget !== null));
      if (event.type === 'drop') onFiles([...event.dataTransfer.files]);
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const) window.addEventListener(type, handle, stop);
    return () => stop.abort();
  }, [onFiles]);
  return over ? <div className="drop-zone">{hint}</div> : null;
}
