// Two copies of a project, whose schedule files have the same name.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Scheduler, Task } from 'taskfork';
import { listAllSchedules } from '../../src/schedule/overview.ts';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';

const EVERY_SECOND = '* * * * * *';

/** A checkout whose task notes whose code it is, and whose environment it has. */
function checkout(box, who, { name = 'shop', tick = { cronExpression: EVERY_SECOND }, tasks } = {}) {
  const config = { name, tasks: { tick: { shell: `echo ${who} $WHO >> ../ticks`, ...tick }, ...tasks } };
  const file = box.write(`${who}/taskfork.json`, JSON.stringify(config));
  const call = async (...args) => {
    const { code, stderr } = await box.cli(['schedule', ...args, '--config', file], { env: { WHO: who } });
    assert.equal(code, 0, stderr);
  };
  return { file, call };
}

/** Resolves to a tick that was planned after this call, since runs do not overlap. */
async function laterTick(box) {
  const index = box.lines('ticks').length + 1;
  return until(() => box.lines('ticks')[index]);
}

test('run-single, list and show in another checkout leave a started file where it is', async (t) => {
  const box = await sandbox(t);
  const later = { shell: 'true', firstExecution: '2999-01-01' };
  await checkout(box, 'prod', { tick: { cronExpression: '@yearly', ...later }, tasks: { later } }).call('start');
  const stored = async () =>
    (await listAllSchedules(box.manager.client)).map((summary) => ({ ...summary, previousRun: null }));
  const before = await stored();

  const dev = checkout(box, 'dev', { tasks: { added: { shell: 'echo added >> ../ticks' } } });
  for (const args of [['run-single', 'tick'], ['run-single', 'added'], ['list'], ['show', 'tick']]) {
    await dev.call(...args);
  }
  const object = { name: 'shop', tasks: { later: { shell: `echo object >> ${box.path('ticks')}` } } };
  await new Scheduler(object, { manager: box.manager }).runSingle('later');
  assert.deepEqual(await stored(), before);
  assert.deepEqual(box.lines('ticks'), ['dev dev', 'added', 'object']);
});

test('run moves a started file together with its environment', async (t) => {
  const box = await sandbox(t);
  await checkout(box, 'prod').call('start');
  await checkout(box, 'dev').call('run');
  assert.equal(await laterTick(box), 'dev dev');
  assert.ok(box.lines('ticks').every((tick) => ['prod prod', 'dev dev'].includes(tick)));
});

test('a started file that is given another’s name keeps its own environment', async (t) => {
  const box = await sandbox(t);
  const tick = { firstExecution: '2999-01-01' };
  await checkout(box, 'prod', { tick }).call('start');
  await checkout(box, 'dev', { name: 'trial', tick }).call('start');
  checkout(box, 'dev');
  assert.equal(await until(() => box.lines('ticks')[0]), 'dev dev');
});

test('a pass brings its environment to a file that is started just before it is stored', async (t) => {
  const box = await sandbox(t);
  const { client } = box.manager;
  const writeLate = t.mock.method(client, 'write', async (...args) => {
    writeLate.mock.restore();
    await checkout(box, 'prod').call('start');
    return client.write(...args);
  });
  await new Scheduler(checkout(box, 'dev').file, { manager: box.manager }).run();
  assert.equal(await laterTick(box), 'dev');
});

test('a pass plans nothing from a file that has been taken over meanwhile', async (t) => {
  const box = await sandbox(t);
  const { manager } = box;
  const dev = checkout(box, 'dev', { tick: { lock: 'held' } });
  await manager.run(Task.command(['sleep', '999']), undefined, { lock: 'held' });
  const moveAfter = t.mock.method(manager.client, 'write', async (...args) => {
    moveAfter.mock.restore();
    const answer = await manager.client.write(...args);
    await dev.call('run');
    return answer;
  });
  const prod = new Scheduler(checkout(box, 'prod', { tick: {} }).file, { manager });
  assert.deepEqual(await prod.run(), { runs: [], skipped: [] });
});
