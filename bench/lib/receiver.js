import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { now } from './figures.js';

const PATIENCE_MS = 120_000;

/**
 * Calls `use` with a server on loopback that expects `count` requests, each with another `n` in its JSON body.
 * Its `lastArrival` resolves to the time of the last one.
 */
export async function withReceiver(count, use) {
  const numbers = new Set();
  const server = createServer(async (request, response) => {
    numbers.add((await json(request)).n);
    response.end();
    if (numbers.size === count) server.emit('lastArrival', now());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const lastArrival = once(server, 'lastArrival', { signal: AbortSignal.timeout(PATIENCE_MS) }).then(([time]) => time);
  // If `use` fails first, that is the error to report.
  lastArrival.catch(() => {});
  try {
    return await use({ url: `http://127.0.0.1:${server.address().port}/`, lastArrival });
  } finally {
    server.close();
    server.closeAllConnections();
  }
}
