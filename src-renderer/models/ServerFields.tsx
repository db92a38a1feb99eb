import type { ReactElement } from 'react';
import { Field } from '../ui/Field';
import { useServer } from './server';

export function ServerFields({ sends }: { sends: string }): ReactElement {
  const { url, model, key } = useServer();
  return (
    <>
      {/* A key is for one server, so a new address starts without it. */}
      <Field
        label="Address"
        placeholder="http://localhost:8080/v1"
        value={url}
        onChange={(text) => useServer.setState({ url: text, key: '' })}
      />
      <Field label="Its model" value={model} onChange={(text) => useServer.setState({ model: text })} />
      <Field
        type="password"
        label="Key"
        note="Optional, and never saved"
        value={key}
        onChange={(text) => useServer.setState({ key: text })}
      />
      <p className="muted small">{sends} are sent to that server.</p>
    </>
  );
}
