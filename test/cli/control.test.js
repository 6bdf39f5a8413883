import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { thisProcess } from '../../src/process/identity.ts';
import { untilFile } from '../support/works.js';
import { cliSandbox } from './support.js';

const later = { delay: 3_600_000 };

test('cancel sends the signal, and returns once the processes are gone', async (t) => {
  const box = await cliSandbox(t);
  const cancel = async (name, trap, grace) => {
    const line = `trap '${trap}' USR1; echo ready; while :; do sleep 0.05; done`;
    await box.untilLog(await box.ok(['run', '--name', name, '--shell', line]), 'ready');
    const [record] = await box.json(['cancel', name, '--signal', 'usr1', '--grace', grace]);
    assert.equal(record.status, 'cancelled');
    assert.deepEqual(box.processes('while :'), []);
    return record;
  };
  // Only its worker learns what killed a command, and a manager would step in for a slow one. So none starts yet.
  const starting = box.write('home/manager-starting.json', JSON.stringify(thisProcess()));
  assert.equal((await cancel('stubborn', '', '50ms')).signal, 'SIGKILL');
  rmSync(starting);
  const { id } = await cancel('obedient', 'echo got it; exit', '5m');
  assert.match(await box.log(id), /got it/);

  await box.ok(['cancel', id]);
  await box.fails(['cancel', await box.finishShell('true')], 1, /had already ended: it is completed/);
  await box.fails(['cancel', id, '--signal', 'please'], 2, /a signal such as SIGTERM/);
});

test('cancel takes a name only if it leaves no doubt', async (t) => {
  const box = await cliSandbox(t);
  const twins = [
    await box.queueShell('true', { name: 'a', ...later }),
    await box.queueShell('true', { name: 'a', ...later }),
  ];
  await box.fails(['cancel', 'a'], 1, new RegExp(`Several unfinished tasks are named "a": ${twins.join(', ')}`));
  await box.ok(['cancel', twins[1]]);
  await box.ok(['cancel', 'a']);
  assert.equal(await box.statusOf(twins[0]), 'cancelled');

  await box.finishShell('true', { name: 'b' });
  const ofAnotherProject = await box.queueShell('true', { name: 'b', from: '/', ...later });
  await box.fails(['cancel', 'b'], 1, /had already ended/);
  assert.equal(await box.statusOf(ofAnotherProject), 'pending');
});

test('cancel takes a group, or all', async (t) => {
  const box = await cliSandbox(t);
  const inside = await box.queueShell(untilFile('never'), { group: 'g' });
  const outside = await box.queueShell('true', later);
  const cancelled = async (...args) => (await box.json(['cancel', ...args])).map(({ id }) => id);
  await box.fails(['cancel', '--group', 'typo'], 1, /There is no group/);
  await box.fails(['cancel', outside, '--all'], 2, /in one way/);
  assert.deepEqual(await cancelled('--group', 'g'), [inside]);
  assert.deepEqual(await cancelled('--all'), [outside]);
});

test('retry takes ids in any order, and goes on past one that it can’t retry', async (t) => {
  const box = await cliSandbox(t);
  const first = await box.finishShell('test -e fixed');
  const second = await box.finishShell('true', { after: first });
  const done = await box.finishShell('true');
  box.write('fixed');
  const { code, stdout, stderr } = await box.cli(['retry', done, second, first]);
  assert.deepEqual({ code, stdout }, { code: 1, stdout: `${first}\n${second}\n` });
  assert.match(stderr, new RegExp(`${done} can't be retried: it is completed`));
  await box.ok(['wait', '--all']);
});

test('retry --failed needs to be told which, and --dry changes nothing', async (t) => {
  const box = await cliSandbox(t);
  const [inGroup, named, other] = await Promise.all(
    [{ group: 'g' }, { name: 'n' }, {}].map((options) => box.finishShell('false', options)),
  );
  await box.manager.pause();
  await box.fails(['retry', '--failed'], 2, /needs --group, --name or --all/);
  assert.match(await box.ok(['retry', '--failed', '--all', '--dry']), new RegExp(other));
  assert.equal(await box.ok(['retry', '--failed', '--group', 'g']), inGroup);
  assert.equal(await box.ok(['retry', '--failed', '--name', 'n']), named);
  assert.equal(await box.ok(['retry', '--failed', '--all']), other);
});

test('concurrency, pause and resume are stored, for the queue and for a group', async (t) => {
  const box = await cliSandbox(t);
  await box.ok(['concurrency', '7']);
  assert.equal(await box.ok(['concurrency']), '7');
  assert.equal((await box.json(['concurrency', '3', '--group', 'g'])).concurrency, 3);
  assert.equal((await box.json(['concurrency', 'default', '--group', 'g'])).concurrency, null);
  await box.fails(['concurrency', '0'], 2, /from 1 up/);

  await box.ok(['pause', '--group', 'g']);
  const held = await box.queueShell('true', { group: 'g' });
  await box.finishShell('true');
  assert.equal((await box.json(['pause'])).paused, true);
  assert.match((await box.cli(['resume'])).stderr, /Still paused: 1 group/);
  assert.equal(await box.statusOf(held), 'pending');
  await box.ok(['resume', '--group', 'g']);
  await box.untilStatus(held, 'completed');
});

test('clean removes the finished tasks that match, and never an unfinished one', async (t) => {
  const box = await cliSandbox(t);
  const [a, b, failed] = await Promise.all([
    box.finishShell('true', { name: 'a' }),
    box.finishShell('true'),
    box.finishShell('false'),
  ]);
  const pending = await box.queueShell('true', later);
  const cleaned = async (...args) => (await box.json(['clean', ...args])).map(({ id }) => id);

  await box.fails(['clean', '--before', '7'], 2, /an age with its unit/);
  await box.fails(['clean', '--before', '03/04/2020'], 2, /could be two days/);
  await box.fails(['clean', '--status', '~completed,failed'], 2, /could mean two things/);
  await box.fails(['clean', '--status', 'pending'], 2, /Cancel the others first/);
  assert.match((await box.cli(['clean', '--dry'])).stderr, /Would remove 3 tasks/);
  assert.deepEqual(await cleaned('--before', '7d'), []);
  assert.deepEqual(await cleaned('--status', '~completed'), [failed]);
  assert.deepEqual(await cleaned('--task', 'a', '--before', '2090-01-01'), [a]);
  assert.match(await box.ok(['clean', '--verbose']), new RegExp(b));
  assert.deepEqual(
    (await box.manager.listTasks()).map(({ id }) => id),
    [pending],
  );
});

test('a task whose handler is gone shields no other from clean, and goes with --force', async (t) => {
  const box = await cliSandbox(t);
  const module = box.write(
    'gone.js',
    "import { FileHandler } from 'taskfork'; export class Gone extends FileHandler { static module = import.meta.url }",
  );
  const id = await box.script(`import { Gone } from './gone.js';
    console.log((await Task.wait(await Task.run(new Gone({ dir: 'store' }), () => 1))).id);`);
  await box.finishShell('exit 1');
  rmSync(module);
  const remaining = async () => (await box.manager.listTasks()).map((task) => task.id);

  await box.fails(
    ['clean'],
    1,
    new RegExp(`Task ${id} was not cleaned.*gone\\.js.*--force.*leaves its log and values`),
  );
  assert.deepEqual(await remaining(), [id]);
  await box.fails(['clean', '--force'], 0, new RegExp(`log and values of task ${id} are left.*\\nRemoved 1 task`));
  assert.deepEqual(await remaining(), []);
});
