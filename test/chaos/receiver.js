import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { testify } from './evidence.js';
import { hasTrouble } from './work.js';

const STEP_MS = 10;

/** Starts the server on loopback that testifies for the HTTP tasks, and resolves to its URL. */
export async function startReceiver() {
  let requests = 0;
  const server = createServer(async (request, response) => {
    // A worker that is killed while it sends has delivered nothing.
    const task = await json(request).catch(() => undefined);
    if (!task) return;
    const fails = hasTrouble(task);
    // All at once, because when a server notices that its client has died says nothing about the client.
    testify(task.folder, task.key, `request.${requests++}`, 'start', ...(fails ? [] : ['end']));
    setTimeout(() => response.writeHead(fails ? 500 : 200).end(), task.steps * STEP_MS);
  });
  // Closing an idle connection as a request goes out on it would fail an attempt for no reason.
  server.keepAliveTimeout = 600_000;
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}/`;
}
