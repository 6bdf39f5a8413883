import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FileHandler, JsonHandler, TaskBatch } from 'taskfork';
import { sandbox } from '../support/sandbox.js';
import { forked, pid } from '../support/works.js';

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
  await t.test('TypeScript, once that has been compiled', async () => {
    const typed = box.write('typed.ts', 'export default class { handle(): void {} }');
    const [, second, third] = await inTurn(box, [typed, typed, typed]);
    assert.deepEqual([second.error, third.pid], [null, second.pid]);
  });
});

test('a worker is reused only if the threads of its task have ended', async (t) => {
  const box = await sandbox(t);
  const work = async (_handler, { stays }) => {
    const { Worker } = await import('node:worker_threads');
    const thread = new Worker(stays ? 'setInterval(() => {}, 1000)' : '', { eval: true });
    await new Promise((resolve) => thread.once(stays ? 'online' : 'exit', resolve));
    thread.unref();
  };
  const [ended, stayed, next] = await inTurn(box, [work, { work, params: { stays: true } }, pid]);
  assert.deepEqual([stayed.status, stayed.pid], ['completed', ended.pid]);
  assert.notEqual(next.pid, stayed.pid);
});

test('the thread of a preloaded loader does not keep a worker from being reused', async (t) => {
  const box = await sandbox(t);
  const preload = box.write('preload.js', `(await import('node:module')).register('data:text/javascript,');`);
  const item = { work: pid, env: { NODE_OPTIONS: `--import ${preload}` } };
  const [first, second] = await inTurn(box, [item, item]);
  assert.deepEqual([first.status, second.pid], ['completed', first.pid]);
});

test('what work flushes on exit is in its own log, once, before its outcome', async (t) => {
  const box = await sandbox(t);
  // This handler's log is a copy, which gets nothing that is printed after the outcome.
  const handlerFile = box.write(
    'handler.js',
    `import { FileHandler } from 'taskfork';
    export default class Copying extends FileHandler {
      static module = import.meta.url;
      writeLog(text) { return super.writeLog(text); }
    }`,
  );
  const { default: Copying } = await import(handlerFile);
  const handler = () => new Copying({ dir: box.path('tasks') });
  const hooks = {
    'a listener': `process.on('exit', flush);`,
    'a replaced emit(), as in signal-exit': `const { emit } = process;
      let isDone = false;
      process.on('SIGTERM', flush).emit = (event, ...args) => {
        const wasHeard = emit.call(process, event, ...args);
        if (event === 'exit' && !isDone) isDone = !flush();
        return wasHeard;
      };`,
  };
  for (const [index, [name, hook]] of Object.entries(hooks).entries()) {
    await t.test(name, async () => {
      const work = box.write(
        `buffered-${index}.js`,
        `const lines = [];
        const flush = () => console.log(lines.join());
        ${hook}
        export default (handler, { line }) => void lines.push(line);`,
      );
      const items = ['a', 'b'].map((line) => ({ work, params: { line }, handler: handler() }));
      const records = [...(await inTurn(box, items)), await forked(box, work, { line: 'c' }, { handler: handler() })];
      assert.deepEqual(await Promise.all(records.map(({ id }) => box.log(id))), ['a\n', 'b\n', 'c\n']);
    });
  }
});

test('an exit listener that throws or exits decides the outcome', async (t) => {
  const [thrown, exited] = await inTurn(await sandbox(t), [
    () => void process.on('exit', () => JSON.nope()),
    () => void process.on('exit', () => process.exit(3)),
  ]);
  assert.deepEqual([thrown.error?.message, exited.exitCode], ['JSON.nope is not a function', 3]);
});

test('what a beforeExit listener starts is waited for, in each task', async (t) => {
  const box = await sandbox(t);
  const handlerFile = box.write(
    'handler.js',
    `import { FileHandler } from 'taskfork';
    export default class Ticking extends FileHandler {
      static module = import.meta.url;
      open() {
        if (process.argv0 === 'taskfork:worker') setInterval(() => {}, 1000);
        return super.open();
      }
    }`,
  );
  const { default: Ticking } = await import(handlerFile);
  for (const method of ['on', 'once', 'prependOnceListener']) {
    await t.test(method, async () => {
      const work = box.write(
        `${method}.js`,
        `import { setTimeout } from 'node:timers/promises';
        process.${method}('beforeExit', async () => console.log(await setTimeout(20, 'flushed')));
        export default () => {};`,
      );
      const records = await inTurn(box, [work, work, { work, handler: new Ticking({ dir: box.path('tasks') }) }]);
      assert.deepEqual(await Promise.all(records.map(({ id }) => box.log(id))), Array(3).fill('flushed\n'));
    });
  }
});
