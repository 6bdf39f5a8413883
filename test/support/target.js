import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { until } from './until.js';

/**
 * A loopback server for HTTP tasks to call. `answer(request, response)` replies, and by default says "ok".
 * Each of its `requests` is `{ method, path, headers, body, at, socket }`.
 */
export async function startTarget(t, answer = (_request, response) => response.end('ok'), tls = undefined) {
  const requests = [];
  const server = (tls ? createSecureServer(tls) : createServer()).on('request', async (incoming, response) => {
    const { method, url: path, headers, socket } = incoming;
    const body = await text(incoming).catch(() => undefined);
    if (body === undefined) return;
    requests.push({ method, path, headers, body, at: Date.now(), socket });
    answer(requests.at(-1), response);
  });
  // So that it never closes an idle connection just as a request goes out on it.
  server.keepAliveTimeout = 600_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());

  const host = `127.0.0.1:${server.address().port}`;
  const to = (path) => requests.filter((request) => path === undefined || request.path === path);
  return {
    host,
    url: `${tls ? 'https' : 'http'}://${host}`,
    requests,
    to,
    /** Resolves to the requests, or those to one path, once there are this many. */
    until: (count, path) => until(() => to(path).length >= count && to(path)),
  };
}

/** An answer by path: `/fail` is a 500, `/hang` never comes, and any other is "ok". */
export function answerByPath({ path }, response) {
  if (path.startsWith('/fail')) response.writeHead(500).end('it broke');
  else if (!path.startsWith('/hang')) response.end('ok');
}
