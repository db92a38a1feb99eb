import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { OffbookError } from '../contract/errors';

export interface Listening {
  port: number;
  close: () => void;
}

export async function listen(fetch: (request: Request) => unknown, hostname: string, port: number): Promise<Listening> {
  const server = serve({ fetch, hostname, port, overrideGlobalObjects: false }) as Server;
  await once(server, 'listening').catch((error: NodeJS.ErrnoException) => {
    throw new OffbookError(
      'input',
      `Port ${port} on ${hostname} cannot be used (${error.code}). Choose another with --port.`,
    );
  });
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
