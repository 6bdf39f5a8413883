import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { TaskBatch } from 'taskfork';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { echo, queued } from '../support/works.js';

test('a cancel that races with the start or the end of a task is reported truly, and harms no other', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  const brief = () => new Promise((resolve) => setTimeout(resolve, 10, 'done'));
  for (let delay = 0; delay < 24; delay += 2) {
    const [id, next] = await new TaskBatch([brief, brief], { manager: box.manager }).dispatch();
    await sleep(delay);
    const wasCancelled = await box.manager.cancelTask(id);
    const { status, result } = await box.manager.getTaskStatus(id);
    assert.deepEqual([status, result], wasCancelled ? ['cancelled', null] : ['completed', 'done']);
    const other = await box.manager.waitForTask(next);
    assert.deepEqual([other.result, other.attempts], ['done', 1]);
  }
});

test('200 tasks that each wait for two more complete, in no more processes than twice the slots', async (t) => {
  const box = await sandbox(t);
  const parent = box.write(
    'family.js',
    `import { Task } from 'taskfork';
    export const child = (_handler, { n }) => n;
    export default async () => {
      const work = import.meta.url + '#child';
      const records = await Task.group().add(work, { n: 1 }).add(work, { n: 2 }).wait(Infinity);
      return Object.values(records).reduce((sum, { result }) => sum + result, 0);
    };`,
  );
  await box.manager.setConcurrency(2);
  let most = 0;
  const census = setInterval(() => {
    most = Math.max(most, box.processes('taskfork:worker').length);
  }, 50);
  t.after(() => clearInterval(census));
  const records = await new TaskBatch(Array(200).fill(parent), { manager: box.manager }).wait(240_000);
  assert.deepEqual(
    Object.values(records).map(({ result }) => result),
    Array(200).fill(3),
  );
  assert.ok(most <= 4, `${most} workers`);
});

test('tasks that wait for each other through full groups do not deadlock', async (t) => {
  const box = await sandbox(t);
  const descend = box.write(
    'descend.js',
    `import { Task } from 'taskfork';
    export default async (_handler, { groups: [group, ...groups] }) =>
      group === undefined ? 0 : 1 + (await Task.wait(await Task.execute(import.meta.url, { groups }, { group }))).result;`,
  );
  for (const group of [undefined, 'a', 'b']) await box.manager.setConcurrency(1, group);
  const id = await box.manager.enqueue(descend, { groups: ['a', 'a', 'b', null, 'a'] });
  assert.equal((await box.manager.waitForTask(id, 30_000)).result, 5);
});

test('a task that follows the log of another lends it its slot', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  const id = await box.manager.enqueue(async () => {
    const { Task } = await import('taskfork');
    const child = await Task.attach(await Task.execute(Task.command(['echo', 'from the child'])));
    for await (const text of child.tail()) process.stdout.write(text);
  });
  await box.manager.waitForTask(id, 30_000);
  assert.equal(await box.log(id), 'from the child\n');
});

test('a file that is edited between two submissions runs its new code', async (t) => {
  const box = await sandbox(t);
  for (const name of ['job.js', 'job.ts']) {
    for (const version of [1, 2]) {
      assert.equal((await queued(box, box.write(name, `export default () => ${version};`))).result, version);
    }
  }
});

test('Task.retry runs the file as it is now', async (t) => {
  const box = await sandbox(t);
  const { id } = await queued(box, box.write('job.js', 'export default () => JSON.nope();'));
  box.write('job.js', 'export default () => "mended";');
  assert.equal((await box.manager.waitForTask(await box.manager.retryTask(id))).result, 'mended');
});

test('tasks of scripts that submit at once each see their own submitter', async (t) => {
  const box = await sandbox(t);
  const source = `
    const look = () => console.log(process.env.WHO, process.cwd(), process.env.FIRST ?? '-');
    const shell = Task.shell('echo $WHO $(pwd) \${FIRST:--}');
    console.log((await Task.batch([look, shell, look, shell, look]).dispatch()).join());`;
  const submit = async (who, env) => {
    const cwd = box.path(who);
    mkdirSync(cwd);
    for (const id of (await box.script(source, { cwd, env: { WHO: who, ...env } })).split(',')) {
      await box.manager.waitForTask(id);
      assert.equal(await box.log(id), `${who} ${cwd} ${env?.FIRST ?? '-'}\n`);
    }
  };
  await submit('first', { FIRST: 'started-the-manager' });
  await Promise.all([submit('ann'), submit('bob')]);
});

test('a change to the environment between two submissions reaches the second task', async (t) => {
  const box = await sandbox(t);
  const printed = await box.script(`
    const ids = [];
    for (process.env.STEP of ['1', '2']) ids.push(Task.execute(() => process.env.STEP));
    for (const id of ids) console.log((await Task.wait(await id)).result);`);
  assert.equal(printed, '1\n2');
});

test('the manager and the tasks that a cancelled task started live on', async (t) => {
  const box = await sandbox(t);
  box.write(
    'parent.js',
    `import { readFileSync, existsSync, writeFileSync } from 'node:fs';
    import { setTimeout as sleep } from 'node:timers/promises';
    import { Task } from 'taskfork';
    export default async () => {
      while (!existsSync('go')) await sleep(10);
      const child = Task.shell('echo holding; until [ -e gate ]; do sleep 0.02; done');
      writeFileSync('children', [await Task.run(child), await Task.execute(child)].join('\\n'));
      await sleep(99_000);
    };`,
  );
  const id = await box.script(`console.log(await Task.run('./parent.js'))`);
  await box.killManager();
  box.write('go');
  await until(() => box.lines('children').length === 2);
  for (const child of box.lines('children')) await box.untilLog(child, 'holding');
  const managers = box.processes('taskfork:manager');

  assert.equal(await box.manager.cancelTask(id), true);
  assert.deepEqual(box.processes('taskfork:manager'), managers);
  box.write('gate');
  for (const child of box.lines('children')) assert.equal((await box.manager.waitForTask(child)).status, 'completed');
  assert.equal((await queued(box, echo)).status, 'completed');
});
