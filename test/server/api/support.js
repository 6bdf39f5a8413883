import { serve } from 'taskfork/server';
import { sandbox } from '../../support/sandbox.js';

/** A sandbox with a server. `call` sends the admin secret, and `get` gives the JSON of a reply that must be a 200. */
export async function served(t, options = {}) {
  let server;
  // Registered first, so that the server closes while its home is still there.
  t.after(() => server?.close());
  const box = await sandbox(t);
  server = await serve({ home: box.home, listen: '127.0.0.1:0', ...options });
  const call = (path, { headers, ...init } = {}) =>
    fetch(server.url + path, { ...init, headers: { authorization: `Bearer ${server.adminSecret}`, ...headers } });
  const get = async (path, init) => {
    const response = await call(path, init);
    if (response.status !== 200) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
    return response.json();
  };
  return { box, manager: box.manager, server, call, get };
}

export const POST = { method: 'POST' };
const MUCH_LATER = { delay: 3_600_000 };

/** Stores tasks that will not start, and resolves to their ids. */
export function storeWaiting(manager, count, options = {}) {
  const submit = () => manager.enqueue(async () => {}, null, { ...MUCH_LATER, ...options });
  return Promise.all(Array.from({ length: count }, submit));
}
