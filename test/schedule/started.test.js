import assert from 'node:assert/strict';
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { Scheduler } from 'taskfork';
import { listAllSchedules } from '../../src/schedule/overview.ts';
import { until } from '../support/until.js';
import { project } from './support.js';

/** A file whose every-second task adds the word to `ticks`. */
const ticking = (word) => `keepTaskExecutionHistory: 1000
tasks:
  tick: { shell: 'echo ${word} >> ticks', cronExpression: '* * * * * *' }
`;
const untilTick = (box, word) => until(() => box.lines('ticks').includes(word));
const stored = (box) => listAllSchedules(box.manager.client);

function saveAtomically(box, text) {
  renameSync(box.write('taskfork.yaml.new', text), box.path('taskfork.yaml'));
}

test('it goes on after the manager is killed, with each occurrence once and the edits made meanwhile', async (t) => {
  const box = await project(t, ticking('$WORD'), { env: { TASKFORK_IDLE_MS: '50' } });
  const { stderr } = await box.cli(['schedule', 'start'], { env: { WORD: 'before' } });
  assert.match(stderr, /manager unit/);
  await until(() => box.lines('ticks').length >= 2);
  await box.killManager();
  box.write('taskfork.yaml', ticking('after-$WORD'));

  await box.cli(['list']);
  await until(() => box.lines('ticks').filter((word) => word === 'after-before').length >= 2);
  assert.equal(await box.scheduler.stop(), true);
  await until(() => box.processes('taskfork:manager').length === 0);

  const runs = (await box.scheduler.show('tick')).runs.reverse();
  assert.deepEqual(
    runs.map(({ runAt }) => runAt - runs[0].runAt),
    runs.map((_, index) => index * 1000),
  );
  assert.ok(box.lines('ticks').length <= runs.length);
  assert.equal(await box.scheduler.stop(), false);
});

test('atomic saves are reloaded, and a broken one keeps the last good version', async (t) => {
  const box = await project(t, ticking('one'));
  await box.scheduler.start();
  await untilTick(box, 'one');
  saveAtomically(box, ticking('two'));
  await untilTick(box, 'two');

  saveAtomically(box, `${ticking('broken')}  other: { cronExpression: * * * * * }`);
  await until(async () => (await stored(box))[0].problem);
  box.write('ticks');
  await untilTick(box, 'two');
  const { code, stdout, stderr } = await box.cli(['schedule', 'list']);
  assert.equal(code, 0);
  assert.match(stdout, /echo two/);
  assert.match(stderr, /last good version.*\n.*taskfork.yaml:4: .*Quote it/);

  saveAtomically(box, ticking('three'));
  await untilTick(box, 'three');
  assert.equal((await stored(box))[0].problem, null);
});

test('of edits in quick succession to a large file, the last one stands', async (t) => {
  const others = Array.from({ length: 1000 }, (_, n) => `  job-${n}: { shell: x, firstExecution: 2999-01-01 }\n`);
  const box = await project(t, ticking('one'));
  await box.scheduler.start();
  await untilTick(box, 'one');
  saveAtomically(box, ticking('two') + others.join(''));
  await setTimeout(200); // Most likely it is being read by now. Either way the outcome must be the same.
  saveAtomically(box, ticking('three') + others.slice(1).join(''));
  await untilTick(box, 'three');
  assert.equal((await stored(box)).length, 1000);
});

test('a file that has been deleted can still be stopped', async (t) => {
  const box = await project(t, `name: shop\n${ticking('one')}`);
  await box.scheduler.start();
  rmSync(box.path('taskfork.yaml'));
  assert.match((await box.cli(['schedule', 'stop'])).stderr, /Stopped/);
  assert.equal((await stored(box))[0].started, false);
});

test('a file that gains a name goes on under that name alone', async (t) => {
  const box = await project(t, ticking('one'));
  await box.scheduler.start();
  saveAtomically(box, `name: shop\n${ticking('two')}`);
  await untilTick(box, 'two');
  assert.deepEqual(
    (await stored(box)).filter(({ started }) => started).map(({ file }) => file),
    ['shop'],
  );
});

test('it follows a symlink that a deploy swaps', async (t) => {
  const box = await project(t, '');
  for (const release of ['a', 'b']) box.write(`${release}/taskfork.yaml`, ticking(release));
  symlinkSync('a', box.path('current'));
  await new Scheduler(box.path('current/taskfork.yaml'), { manager: box.manager }).start();
  await until(() => box.lines('a/ticks').includes('a'));
  symlinkSync('b', box.path('next'));
  renameSync(box.path('next'), box.path('current'));
  await until(() => box.lines('b/ticks').includes('b'));
});

test('runs get the environment of the latest start or run', async (t) => {
  const box = await project(t, ticking('$WORD'));
  await box.cli(['schedule', 'start'], { env: { WORD: 'started' } });
  await untilTick(box, 'started');
  await box.cli(['schedule', 'run'], { env: { WORD: 'ran' } });
  box.write('ticks');
  await untilTick(box, 'ran');
});
