// Each test plays a part of the manager in this process, so that it can choose the order of events.
import assert from 'node:assert/strict';
import childProcess from 'node:child_process';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { Home } from '../../src/home/home.ts';
import { runManager } from '../../src/manager/manager.ts';
import { Reaper } from '../../src/manager/reaper.ts';
import { Scribes } from '../../src/manager/scribes.ts';
import { openSite } from '../../src/queue/open.ts';
import { SqliteQueue } from '../../src/queue/sqlite/queue.ts';
import { launchWorker } from '../../src/worker/launch.ts';
import { withReplaced } from '../support/builtins.js';
import { sandbox } from '../support/sandbox.js';
import { echo, forked, queued } from '../support/works.js';

test('a killed worker’s signal is recorded, however late its parent hears of it', async (t) => {
  const box = await sandbox(t, { queue: '' });
  const home = new Home({ home: box.home });
  home.create();
  const spec = { work: { kind: 'module' }, context: { node: process.execPath } };
  const { child, identity } = launchWorker(home, 'late', spec, () => box.env);
  const task = { ...spec, id: `late-${process.pid}`, claims: 1, claim: { holder: identity } };

  child.ref();
  const exit = await new Promise((resolve) => {
    t.mock.method(child, 'emit', (...event) => event[0] === 'exit' && resolve(event));
    child.kill('SIGKILL');
  });
  child.emit.mock.restore();
  // The news comes only once somebody waits for it.
  child.once('newListener', () => setImmediate(() => child.emit(...exit)));

  const outcome = await new Promise((resolve, reject) => {
    const site = { home, queue: { read: async () => task } };
    const scribes = { finishDead: (_task, outcome) => resolve(outcome) };
    new Reaper(site, scribes, reject).inspect({ running: [task], now: Date.now() }).catch(reject);
  });
  assert.equal(outcome.signal, 'SIGKILL');
});

test('a task that comes and goes while the manager retires leaves no environment on disk', async (t) => {
  const box = await sandbox(t, { queue: '' });
  const environments = () => readdirSync(box.path('home/environments'));
  let saved;
  // An idle manager's first write is its housekeeping.
  const firstWrite = t.mock.method(SqliteQueue.prototype, 'write', async function (...args) {
    firstWrite.mock.restore();
    const answer = await this.write(...args);
    await forked(box, echo, {}, { retry: {} });
    saved = environments();
    return answer;
  });
  process.env.TASKFORK_IDLE_MS = '0';
  t.after(() => delete process.env.TASKFORK_IDLE_MS);
  assert.equal(await runManager(new Home({ home: box.home }), { idlesOut: true }), 'stopped');
  assert.deepEqual([saved.length, environments()], [1, []]);
});

test('no scribe is started for a handler that its worker has told since the survey', async (t) => {
  const box = await sandbox(t, { queue: '' });
  const source = `import { FileHandler } from 'taskfork';
    export class Own extends FileHandler { static module = import.meta.url; }`;
  const { Own } = await import(box.write('own.js', source));
  const { id } = await queued(box, echo, {}, { handler: new Own({ dir: box.dir }) });
  const site = await openSite(new Home({ home: box.home }));
  t.after(() => site.queue.close());

  const spawn = t.mock.fn(() => assert.fail('A scribe was started.'));
  await withReplaced(childProcess, 'spawn', spawn, () => new Scribes(site, () => {}).copy([{ id }]));
  assert.equal(spawn.mock.callCount(), 0);
});
