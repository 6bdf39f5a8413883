import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { Balancer } from 'taskfork';
import { echo, refusal, succeed, tried } from './support.js';

test('task() calls ready at once with the task that it returns, with or without data', () => {
  const seen = [];
  const ready = (task) => seen.push(task === Balancer.getTask('sms') && task);
  const tasks = [Balancer.task('sms', ready), Balancer.task('sms', { from: 'shop' }, ready)];
  assert.equal(seen[0], tasks[0]);
  assert.equal(seen[1], tasks[1]);
  assert.equal(tasks[0].getData(), undefined);
  assert.deepEqual(tasks[1].getData(), { from: 'shop' });
});

test('a new task replaces one of the same name, unless its ready throws', async () => {
  Balancer.task('mail').driver('old', succeed);
  Balancer.task('mail').driver('new', succeed);
  for (const name of ['mail', 'broken']) {
    assert.throws(() => Balancer.task(name, (task) => task.driver('bad -1')), refusal(/weight/));
  }
  assert.equal((await Balancer.run('mail')).logs[0].driver, 'new');
  assert.equal(Balancer.hasTask('broken'), false);
});

test('name() renames a task, but not onto another', async () => {
  Balancer.task('taken');
  const task = Balancer.task('before');
  task.name('after').data('x').driver('a', echo);
  assert.throws(() => task.name('taken'), refusal(/"taken" already exists/));
  assert.equal(task.name(), 'after');
  assert.equal((await Balancer.run('after')).logs[0].result, 'x');
  await assert.rejects(Balancer.run('before'), refusal(/Unknown balancer task "before"/));
});

test('an unknown task is refused with the nearest name', async () => {
  Balancer.task('invoice');
  await assert.rejects(Balancer.run('invoise'), refusal(/Did you mean "invoice"/));
  Balancer.removeTask('invoice');
  assert.throws(() => Balancer.getTask('invoice'), refusal(/Unknown balancer task/));
});

test('a bad name or ready callback is refused', async () => {
  for (const name of ['', undefined, 5]) {
    assert.throws(() => Balancer.task(name), refusal(/name must be text/));
    await assert.rejects(Balancer.run(name), refusal(/name must be text/));
  }
  assert.throws(() => Balancer.task('x', {}, 'ready'), refusal(/ready callback must be a function/));
});

for (const name of ['__proto__', 'constructor', 'toString']) {
  test(`${name} is a name like any other`, async () => {
    await assert.rejects(Balancer.run(name), refusal(/Unknown balancer task/));
    const task = Balancer.task(name);
    assert.equal(task.hasDriver(name), false);
    assert.throws(() => task.hook(name, () => {}), refusal(/Unknown hook/));
    task.driver(name, succeed);
    assert.deepEqual(await tried(Balancer.getTask(name), { driver: name }), [name]);
  });
}

test('a run needs no database, no file to write and no process, and leaves no timer', () => {
  const script = `
    import { Balancer } from 'taskfork';
    Balancer.task('sms').driver('a', (driver) => driver.success()).timeout(3_600_000).maxFails(1, 3_600_000);
    console.log((await Balancer.run('sms')).success);`;
  // Under the permission model, writing a file, starting a process and loading SQLite's addon all throw.
  const permission = process.allowedNodeEnvironmentFlags.has('--permission') ? 'permission' : 'experimental-permission';
  const flags = [`--${permission}`, '--allow-fs-read=*', '--no-warnings', '--input-type=module'];
  assert.equal(execFileSync(process.execPath, [...flags, '-e', script], { timeout: 60_000 }).toString(), 'true\n');
});
