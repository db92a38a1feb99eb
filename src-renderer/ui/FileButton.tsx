import { useRef, type ReactElement, type ReactNode } from 'react';

interface Props {
  children: ReactNode;
  onFiles: (files: File[]) => unknown;
  accept: string;
  multiple?: boolean;
  className?: string;
}

export function FileButton({ children, onFiles, accept, multiple = true, className }: Props): ReactElement {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <button className={className} onClick={() => picker.current?.click()}>
        {children}
      </button>
      <input
        ref={picker}
        type="file"
        accept={accept}
        multiple={multiple}
        hidden
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          // So that picking the same file again counts as a change.
          target.value = '';
        }}
      />
    </>
  );
}
