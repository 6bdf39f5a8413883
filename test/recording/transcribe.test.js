import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { Home } from '../../src/home/home.ts';
import { openSite } from '../../src/queue/open.ts';
import { submit } from '../../src/queue/transitions/submit.ts';
import { transcribe } from '../../src/recording/transcribe.ts';
import { sandbox } from '../support/sandbox.js';

const SERVER_HANDLER = `
  import { Handler } from 'taskfork';
  export const server = {};
  export class ServerHandler extends Handler {
    // The dead worker's write arrives a moment after the handler has been opened again.
    open() { server.lateWrite ??= new Promise((resolve) => setTimeout(() => resolve((server.status = 'processing')), 50)); }
    writeLog() {}
    readLog() { return ''; }
    set(key, value) { server[key] = value; }
    get(key) { return server[key]; }
  }`;

test('a write that a dead worker left on its way does not replace the outcome', async (t) => {
  const box = await sandbox(t, { queue: '' });
  const file = box.write('handler.js', SERVER_HANDLER);
  const site = await openSite(new Home({ home: box.home }));
  t.after(() => site.queue.close());
  const spec = {
    name: 'job',
    work: { kind: 'module', file: '/job.js', export: 'default' },
    context: { workerKey: 'key', host: 'local', cwd: '/', node: 'node' },
    priority: 10,
    handler: { class: { file, export: 'ServerHandler' }, options: '{}' },
  };
  const claimant = { holder: { pid: 1, birth: 'gone' } };
  await site.queue.write((tx) => submit(tx, { specs: [spec], ids: ['t1'], claimant }));

  await transcribe(site, { id: 't1', dead: { claims: 1, outcome: { error: { name: 'Error', message: 'Killed.' } } } });
  const { server } = await import(pathToFileURL(file));
  await server.lateWrite;
  assert.equal(server.status, 'failed');
});
