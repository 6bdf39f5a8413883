import { readFile } from 'node:fs/promises';
import type { FastifyInstance } from 'fastify';
import { builtFile } from '../../common/require.ts';

const FILES = {
  'index.html': 'text/html; charset=utf-8',
  'app.js': 'text/javascript; charset=utf-8',
  'app.css': 'text/css; charset=utf-8',
  'icon.svg': 'image/svg+xml',
  'inter-latin-wght-normal.woff2': 'font/woff2',
  'licenses.txt': 'text/plain; charset=utf-8',
};

const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'font', 'connect'].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // No string can become markup, even by mistake.
  "require-trusted-types-for 'script'",
];

const HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-cache',
};

/** The dashboard's files, which the build puts in dist/dashboard. */
export function addPageRoutes(app: FastifyInstance): void {
  for (const [name, type] of Object.entries(FILES)) {
    app.get(name === 'index.html' ? '/' : `/dashboard/${name}`, async (_request, reply) => {
      const content = await readFile(builtFile(`dashboard/${name}`));
      return reply.headers(HEADERS).type(type).send(content);
    });
  }
}
