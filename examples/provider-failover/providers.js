// Stands in for two SMS providers on a bad day: acme is down, and globex turns away its first request.
import { once } from 'node:events';
import { createServer } from 'node:http';

export async function startProviders() {
  let globexRequests = 0;
  const server = createServer((request, response) => {
    if (request.url === '/acme') response.writeHead(503).end('down for maintenance');
    else if (++globexRequests === 1) response.writeHead(429).end('too many requests');
    else response.end('accepted');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}
