import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FileHandler, JsonHandler, TaskBatch } from 'taskfork';
import { sandbox } from '../support/sandbox.js';
import { pid } from '../support/works.js';

/** Runs the items one after another in the one slot, and gives their records. */
async function inTurn({ manager }, items) {
  await manager.setConcurrency(1);
  return Object.values(await new TaskBatch(items, { manager }).wait(60_000));
}

test('a worker is not reused after work that left a listener for', async (t) => {
  const box = await sandbox(t);
  const listen = (_handler, { event }) => void process.on(event, () => {});
  const errors = ['unhandledRejection', 'uncaughtException', 'uncaughtExceptionMonitor'];
  for (const event of [...errors, 'SIGTERM', 'SIGUSR2', 'beforeExit', 'exit']) {
    await t.test(event, async () => {
      const items = [{ work: listen, params: { event } }, () => void Promise.reject(new Error('Lost.'))];
      const [first, second] = await inTurn(box, items);
      assert.deepEqual([first.status, second.error?.message], ['completed', 'Lost.']);
      assert.notEqual(first.pid, second.pid);
    });
  }
});

test('a callback that captures one task’s errors does not get those of the next', async (t) => {
  const items = [
    () => process.setUncaughtExceptionCaptureCallback(() => {}),
    () => void setImmediate(() => JSON.nope()),
  ];
  const [, second] = await inTurn(await sandbox(t), items);
  assert.equal(second.status, 'failed');
});

test('a worker is reused after', async (t) => {
  const box = await sandbox(t);
  const submit = `import { TaskManager } from 'taskfork';
    const manager = new TaskManager(${JSON.stringify({ home: box.home, queue: box.env.TASKFORK_QUEUE })});
    export default async () => { await manager.enqueue(() => {}); await manager.close(); };`;
  const print = (handler) => handler.set('printed', Boolean(process.stdout.write('text')));
  const harmless = {
    'a listener that was removed': () => void process.on('SIGTERM', console.log).off('SIGTERM', console.log),
    'a listener for warnings': () => void process.on('warning', () => {}),
    'a look at the stop signal': (handler) => handler.signal.aborted,
    'a task with a FileHandler': { work: print, handler: new FileHandler({ dir: box.path('tasks') }) },
    'a task with a JsonHandler': { work: print, handler: new JsonHandler({ file: box.path('tasks.json') }) },
    'a task that submits a task': box.write('submit.js', submit),
  };
  for (const [name, item] of Object.entries(harmless)) {
    await t.test(name, async () => {
      const [first, second] = await inTurn(box, [item, pid]);
      assert.deepEqual([first.error, second.pid], [null, first.pid]);
    });
  }
});
