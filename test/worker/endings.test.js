import assert from 'node:assert/strict';
import { mkdirSync, rmdirSync } from 'node:fs';
import { test } from 'node:test';
import { FileHandler, Task, TaskBatch } from 'taskfork';
import { kill } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';
import { echo, forked, holding, queued } from '../support/works.js';

const brief = ({ status, result, error, exitCode }) => [status, error ? error.message : result, exitCode];

test('how JavaScript work ends decides its outcome', async (t) => {
  const box = await sandbox(t);
  const never = 'The work awaits a promise that can never settle: nothing is left running that could.';
  const endings = [
    [() => ({ a: [1] }), ['completed', { a: [1] }, null]],
    [() => {}, ['completed', null, null]],
    [(handler) => void handler.complete(5), ['completed', 5, null]],
    [(handler) => void setTimeout(() => handler.complete('late'), 20), ['completed', 'late', null]],
    [(handler) => void handler.error('Refused.'), ['failed', 'Refused.', null]],
    [
      (handler) => Promise.resolve(handler.complete(5)).then(() => JSON.nope()),
      ['failed', 'JSON.nope is not a function', null],
    ],
    [(handler) => handler.set('status', 'failed'), ['completed', null, null]],
    [() => Promise.reject('Plain text.'), ['failed', 'Plain text.', null]],
    [() => Promise.reject(), ['failed', 'The task failed and gave no reason.', null]],
    [() => new Promise(() => {}), ['failed', never, null]],
    [() => void Promise.reject(new Error('Unhandled.')), ['failed', 'Unhandled.', null]],
    [() => void setTimeout(() => JSON.nope(), 20), ['failed', 'JSON.nope is not a function', null]],
    [() => void Object.assign(process, { exitCode: 4 }), ['failed', 'The work exited with code 4.', 4]],
    [(handler) => process.exit(void handler.complete(5)), ['completed', 5, 0]],
  ];
  for (const [work, expected] of endings) assert.deepEqual(brief(await queued(box, work)), expected, String(work));
});

test('a promise that can never settle fails a task that follows another at once', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  const work = (_handler, { hangs }) => (hangs ? new Promise(() => {}) : undefined);
  const items = [false, true, false, true].map((hangs) => ({ work, params: { hangs } }));
  const records = await new TaskBatch(items, { manager: box.manager }).wait();
  assert.deepEqual(
    Object.values(records).map(({ status }) => status),
    ['completed', 'failed', 'completed', 'failed'],
  );
});

test('a promise that can never settle fails a forked task that has used its handler', async (t) => {
  const box = await sandbox(t);
  const work = async (handler) => {
    await handler.setPercent(5);
    await new Promise((resolve) => handler.signal.addEventListener('abort', resolve));
  };
  assert.match((await forked(box, work)).error.message, /can never settle/);
});

test('an error keeps its name, stack and cause', async (t) => {
  const box = await sandbox(t);
  const { error } = await queued(box, function explode() {
    throw new RangeError('Outer.', { cause: new Error('No mongodb://me:secret@db/x') });
  });
  assert.deepEqual([error.name, error.message], ['RangeError', 'Outer.']);
  assert.match(error.stack, /at explode/);
  assert.match(error.cause.message, /^No mongodb:\/\/me:/);
  assert.doesNotMatch(JSON.stringify(error), /secret/);
});

test('process.exit() gives its code, and loses no output', async (t) => {
  const box = await sandbox(t);
  const work = (handler, { code }) => {
    for (let line = 0; line < 1000; line++)
      (line % 2 ? console.error : (text) => handler.writeLog(text))('x'.repeat(99));
    process.exit(code);
  };
  for (const submit of [queued, forked]) {
    for (const [code, status] of [
      [0, 'completed'],
      [3, 'failed'],
    ]) {
      const record = await submit(box, work, { code });
      assert.deepEqual([record.status, record.exitCode, (await box.log(record.id)).length], [status, code, 100_000]);
    }
  }
});

test('a killed child fails in the queue and in its handler, with its signal and last output', async (t) => {
  const box = await sandbox(t);
  const dir = box.path('tasks');
  for (const signal of ['SIGKILL', 'SIGTERM']) {
    const { id, pid } = await holding(box, { handler: new FileHandler({ dir }) });
    kill(pid, signal);
    const record = await box.manager.waitForTask(id);
    assert.deepEqual([record.status, record.signal], ['failed', signal]);
    const handler = new FileHandler({ dir, taskId: id });
    assert.deepEqual([await handler.get('status'), await handler.get('error')], ['failed', record.error]);
    assert.equal((await handler.readLog()).text, 'holding\n');
  }
});

test('a child whose script has gone fails when it is killed', async (t) => {
  const box = await sandbox(t);
  const id = await box.script(
    `console.log(await Task.run(() => new Promise(() => setInterval(console.log, 20, 'tick'))))`,
  );
  await box.untilLog(id, 'tick');
  kill((await box.manager.getTaskStatus(id)).pid);
  assert.match((await box.manager.waitForTask(id)).error.message, /was killed/);
});

test('a child that runs out of memory fails, with the last words of V8 in its log', async (t) => {
  const box = await sandbox(t);
  const hoard = () => {
    for (const kept = []; ; ) kept.push(new Array(100_000).fill(kept.length));
  };
  const { id, status, signal } = await queued(
    box,
    hoard,
    {},
    { cwd: box.dir, env: { NODE_OPTIONS: '--max-old-space-size=32' } },
  );
  assert.deepEqual([status, signal], ['failed', 'SIGABRT']);
  assert.match(await box.log(id), /out of memory/);
});

test('work whose directory is gone fails, and the message names it', async (t) => {
  const box = await sandbox(t);
  const cwd = box.path('gone');
  mkdirSync(cwd);
  await box.manager.pause();
  const ids = await Promise.all([echo, Task.command(['true'])].map((work) => box.manager.enqueue(work, {}, { cwd })));
  rmdirSync(cwd);
  await box.manager.resume();
  for (const id of ids) {
    const { status, error } = await box.manager.waitForTask(id);
    assert.equal(status, 'failed');
    assert.ok(error.message.includes(cwd), error.message);
  }
});
