import { useRef, type ReactElement, type ReactNode } from 'react';

interface Props {
  children: ReactNode;
  onFiles: (files: File[]) => Promise<void>;
}

export function FileButton({ children, onFiles }: Props): ReactElement {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <button onClick={() => picker.current?.click()}>{children}</button>
      <input
        ref={picker}
        type="file"
        accept=".json,application/json"
        multiple
        hidden
        onChange={({ target }) => {
          void onFiles([...(target.files ?? [])]);
          // So that picking the same file again counts as a change.
          target.value = '';
        }}
      />
    </>
  );
}
