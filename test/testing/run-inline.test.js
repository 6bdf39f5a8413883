import assert from 'node:assert/strict';
import { test } from 'node:test';
import { InvalidInputError, Task } from 'taskfork';
import { MemoryHandler, runInline } from 'taskfork/testing';
import { sandbox } from '../support/sandbox.js';

test('gives the result, log, values and progress of a function, which may use variables around it', async () => {
  const unit = 'rows';
  const work = async (handler, { count, since }) => {
    handler.writeLog(`${count} ${unit}`);
    handler.set('since', since);
    await handler.setPercent(40);
    return { at: new Date(0) };
  };
  assert.deepEqual(await runInline(work, { count: 2, since: new Date(0) }), {
    status: 'completed',
    result: { at: '1970-01-01T00:00:00.000Z' },
    error: null,
    percent: 40,
    log: '2 rows\n',
    values: { since: '1970-01-01T00:00:00.000Z' },
  });
});

test('ends as a real task of the same work does', async (t) => {
  const box = await sandbox(t);
  const file = box.write(
    'jobs.ts',
    `export const nothing = (): void => {};
    export const echo = (_: unknown, params: object) => params;
    export const settles = (handler) => { handler.complete('first'); return 'second'; };
    export const reports = (handler) => { handler.error('bad input'); return 1; };
    export const throwsLate = (handler) => { handler.complete(1); throw new RangeError('late'); };
    export const unstorable = () => new Map();
    export class Doubler { handle({ n = 2 }) { return n * 2; } }`,
  );
  const summary = ({ status, result, error }) => ({ status, result, name: error?.name, message: error?.message });
  for (const name of ['nothing', 'echo', 'settles', 'reports', 'throwsLate', 'unstorable', 'Doubler', 'missing']) {
    const id = await box.manager.enqueue(`${file}#${name}`);
    assert.deepEqual(summary(await runInline(`${file}#${name}`)), summary(await box.manager.waitForTask(id)), name);
  }
});

test('takes a handler with values, and a signal', async () => {
  const handler = new MemoryHandler();
  await handler.set('cursor', 7);
  const work = async (handler) => [await handler.get('cursor'), handler.signal.aborted];
  assert.deepEqual((await runInline(work, {}, { handler, signal: AbortSignal.abort() })).result, [7, true]);
});

test('refuses what a submission would, and work that is not JavaScript', async () => {
  await assert.rejects(
    runInline(() => 1, { seen: new Set() }),
    /params\.seen/,
  );
  await assert.rejects(runInline('./no-such-file.js'), /no-such-file/);
  await assert.rejects(runInline(Task.command(['true'])), InvalidInputError);
});

test('loads a CommonJS path where modules are compiled without import(), as in Jest', async (t) => {
  const box = await sandbox(t);
  box.write('job.cjs', 'module.exports = () => 42;');
  const main = box.write(
    'main.cjs',
    `const Module = require('node:module');
    Module.prototype._compile = function (code, filename) {
      const options = { filename, importModuleDynamically() {} };
      const run = require('node:vm').compileFunction(code, ['module', 'exports', 'require', '__dirname'], options);
      run(this, this.exports, Module.createRequire(filename), this.path);
    };
    require('taskfork/testing').runInline('./job.cjs').then(({ result, error }) => console.log(error ?? result));`,
  );
  const { stdout, stderr } = await box.start(process.execPath, [main]).done;
  assert.equal(stdout.trim(), '42', stderr);
});
