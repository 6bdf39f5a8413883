import { once } from 'node:events';
import type { AddressInfo, Socket } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { codeOf, messageOf } from '../common/errors.ts';
import { refuse } from '../common/expect.ts';

/** How long the requests under way may take to finish, once the server is closing. */
const CLOSE_GRACE_MS = 1000;
const CLOSE_IDLE_EVERY_MS = 20;

export interface Address {
  /** As in a URL, so IPv6 has its brackets. Empty for every interface. */
  host: string;
  port: number;
}

interface Listener {
  port: number;
  close(): Promise<void>;
}

/** A port alone stays on loopback. It takes a colon in front to open it to every interface. */
export function parseAddress(listen: unknown): Address {
  const [, host = '127.0.0.1', port] = /^(?:(\[[\da-f:.]+\]|[\w.-]*):)?(\d{1,5})$/i.exec(String(listen)) ?? [];
  if (Number(port) <= 65_535) return { host, port: Number(port) };
  return refuse('The address to listen on', 'like 127.0.0.1:8001, [::1]:8001, or :8001 for every interface', listen);
}

export async function listen(app: FastifyInstance, { host, port }: Address): Promise<Listener> {
  await app.ready();
  const { server } = app;
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
  });
  try {
    // Node's own listen, because with no host it takes IPv6 and IPv4 where there are both, and IPv4 where not.
    await once(server.listen(port, host.replace(/[[\]]/g, '') || undefined), 'listening');
  } catch (error) {
    const reason = codeOf(error) === 'EADDRINUSE' ? 'another program is listening there' : messageOf(error);
    const message = `The server can't listen on ${host}:${port}: ${reason}. Choose another address.`;
    throw Object.assign(new Error(message, { cause: error }), { code: codeOf(error) });
  }

  const cutOff = (): void => {
    for (const socket of sockets) socket.destroy();
  };
  return {
    port: (server.address() as AddressInfo).port,
    async close(): Promise<void> {
      const sweep = setInterval(() => server.closeIdleConnections(), CLOSE_IDLE_EVERY_MS);
      const deadline = setTimeout(cutOff, CLOSE_GRACE_MS);
      await Promise.all([once(server, 'close'), app.close()]);
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}
