import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { InvalidInputError, Scheduler, Task } from 'taskfork';
import { freePort } from '../support/mongod.js';
import { until } from '../support/until.js';
import { untilFile } from '../support/works.js';
import { project } from './support.js';

const outcomes = ({ runs }) => runs.map(({ identifier, status }) => `${identifier} ${status}`).sort();
const UNTIL_GO = untilFile('go');

test('a pass runs what is due in the file’s folder, and a missing handler fails its own task alone', async (t) => {
  const box = await project(
    t,
    `tasks:
      minutely: { handlerClass: ./job.ts#Job, cronExpression: '* * * * *', workload: { n: 20 } }
      missing: { handlerClass: ./absent.js, onFailure: { shell: touch alerted } }
      later: { shell: 'true', firstExecution: 2999-01-01 }`,
  );
  box.write('job.ts', 'export class Job { handle({ n }: { n: number }) { return [n + 1, process.cwd()]; } }');
  const args = ['schedule', 'run', '--json', '--config', box.path('taskfork.yaml')];
  const { code, stdout } = await box.cli(args, { cwd: '/' });
  const report = JSON.parse(stdout);
  assert.equal(code, 1);
  assert.deepEqual(outcomes(report), ['minutely completed', 'missing failed']);
  assert.deepEqual((await box.scheduler.show('minutely')).runs[0].result, [21, box.dir]);
  assert.match((await box.scheduler.show('missing')).runs[0].error.message, /absent\.js/);
  await until(() => existsSync(box.path('alerted')));
});

test('racing passes run each occurrence of an every-second task once, and never two together', async (t) => {
  const box = await project(
    t,
    `keepTaskExecutionHistory: 1000
tasks:
  tick: { shell: 'mkdir busy && echo $TASKFORK_TASK_ID >> ticks && rmdir busy', cronExpression: '* * * * * *' }`,
  );
  while (box.lines('ticks').length < 4) {
    const passes = await Promise.all([box.cli(['schedule', 'run']), box.cli(['schedule', 'run'])]);
    for (const { code, stderr } of passes) assert.equal(code, 0, stderr);
  }
  const runs = (await box.scheduler.show('tick')).runs.reverse();
  assert.deepEqual(
    runs.map(({ id }) => id),
    box.lines('ticks'),
  );
  assert.deepEqual(
    runs.map(({ runAt }) => runAt - runs[0].runAt),
    runs.map((_, index) => index * 1000),
  );
});

test('a task whose lock is held is skipped and left for the next pass, whoever names the lock', async (t) => {
  const box = await project(
    t,
    `tasks:
      by-class: { handlerClass: ./job.js, workload: { shop: 7 } }
      by-key: { shell: 'true', lock: shop-7 }`,
  );
  box.write('job.js', 'export default class { getLockIdentifier({ shop }) { return "shop-" + shop; } handle() {} }');
  const holder = await box.manager.run(Task.shell(UNTIL_GO), undefined, { lock: 'shop-7', cwd: box.dir });
  await box.untilStatus(holder, 'processing');

  const { code, stderr } = await box.cli(['schedule', 'run']);
  assert.equal(code, 0, stderr);
  for (const name of ['by-class', 'by-key']) assert.match(stderr, new RegExp(`Skipped ${name} .*lock "shop-7"`));
  assert.equal((await box.manager.listTasks()).length, 1);

  box.write('go');
  await box.manager.waitForTask(holder);
  assert.deepEqual(outcomes(await box.scheduler.run()), ['by-class completed', 'by-key completed']);
});

test('a class’s attempts apply', async (t) => {
  const box = await project(t, 'tasks: { job: { handlerClass: ./job.js } }');
  box.write(
    'job.js',
    'export default class { getMaximumAttempts() { return 2; } handle() { throw new Error("no"); } }',
  );
  const { id, status } = await box.scheduler.runSingle('job');
  assert.deepEqual([status, (await box.manager.getTaskStatus(id)).attempts], ['failed', 2]);
});

test('cleaning does not arm a one-off task again, and a pass with nothing due prints and saves nothing', async (t) => {
  const box = await project(t, "tasks: { once: { shell: 'true' } }");
  assert.deepEqual(outcomes(await box.scheduler.run()), ['once completed']);
  assert.equal((await box.manager.clean({ name: 'once' })).length, 1);
  const environments = () => readdirSync(box.path('home/environments'));
  const before = environments();
  assert.deepEqual(await box.cli(['schedule', 'run']), { code: 0, signal: null, stdout: '', stderr: '' });
  assert.deepEqual(
    environments().filter((name) => !before.includes(name)),
    [],
  );
});

test('a one-off task that was cleaned is not shown while out of the file, nor run when it is back', async (t) => {
  const yaml = "tasks: { once: { shell: 'true' } }";
  const box = await project(t, yaml);
  await box.scheduler.run();
  await box.manager.clean({ name: 'once' });
  box.write('taskfork.yaml', 'tasks: {}');
  await box.scheduler.run();
  assert.deepEqual(await box.scheduler.list(), []);
  await assert.rejects(box.scheduler.show('once'), /has no task "once"/);
  box.write('taskfork.yaml', yaml);
  assert.deepEqual(outcomes(await box.scheduler.run()), []);
});

test('run-single waits for the previous run, and pruning takes the logs too', async (t) => {
  const box = await project(
    t,
    `keepTaskExecutionHistory: 1
tasks: { job: { shell: 'mkdir busy && echo hi && sleep 0.2 && rmdir busy', firstExecution: 2999-01-01 } }`,
  );
  const runs = await Promise.all([box.scheduler.runSingle('job'), box.scheduler.runSingle('job')]);
  assert.deepEqual(outcomes({ runs }), ['job completed', 'job completed']);
  assert.equal((await box.manager.listTasks()).length, 1);
  assert.equal(readdirSync(box.path('home/logs')).length, 1);
  await assert.rejects(box.scheduler.runSingle('jbo'), /Did you mean "job"/);
});

test('a run gets the caller’s environment, the envFile and env, and the file’s secrets are stored nowhere', async (t) => {
  const box = await project(t, "tasks: { job: { shell: 'echo $A $B $C > seen', envFile: .env, env: { C: env } } }");
  box.write('.env', '\uFEFFB=hunter2\r\n  \r\nexport C="file"\r\n');
  await box.cli(['schedule', 'run'], { env: { A: 'caller', B: 'caller' } });
  assert.equal(box.read('seen'), 'caller hunter2 env\n');
  // In a child, because closing the queue's file here would drop this process's locks on it.
  const { stdout } = await box.start('grep', ['-rl', 'hunter2', 'home', 'seen']).done;
  assert.equal(stdout, 'seen\n');
});

test('names keep files apart, and the same name takes over at a new path', async (t) => {
  const box = await project(t, "name: shop\ntasks: { job: { shell: 'true' } }");
  const { manager } = box;
  const [{ id }] = (await box.scheduler.run()).runs;
  const other = new Scheduler({ name: 'blog', tasks: { job: { command: ['true'] } } }, { manager });
  assert.deepEqual(outcomes(await other.run()), ['job completed']);
  const moved = new Scheduler(box.write('release/taskfork.yaml', box.read('taskfork.yaml')), { manager });
  assert.deepEqual(outcomes(await moved.run()), []);
  assert.deepEqual(
    (await moved.show('job')).runs.map((run) => run.id),
    [id],
  );
});

test('a mistake in the file is wrong usage, and runs nothing', async (t) => {
  const box = await project(t, "tasks:\n  good: { shell: 'true' }\n  bad: { shell: 'true', missed: maybe }");
  const { code, stderr } = await box.cli(['schedule', 'run']);
  assert.equal(code, 2);
  assert.match(stderr, /taskfork.yaml:3: tasks.bad.missed: It must be "once" or "skip"/);
  await assert.rejects(box.scheduler.start(), InvalidInputError);
  assert.deepEqual(await box.manager.listTasks(), []);
});

test('list and show give the definition and the next runs, with no secret or escape in them', async (t) => {
  const box = await project(
    t,
    `timezone: UTC
tasks:
  ping:
    label: "Ping \\e[31m"
    http: { url: 'http://me:secret@127.0.0.1:${await freePort()}/', headers: { Authorization: secret } }
    env: { TOKEN: secret }
    cronExpression: '@yearly'
    firstExecution: 2991-01-01`,
    { env: { TZ: 'UTC' } },
  );
  const list = await box.cli(['schedule', 'list']);
  const show = await box.cli(['schedule', 'show', 'ping']);
  const json = await box.cli(['schedule', 'show', 'ping', '--json']);
  assert.match(list.stdout, /ping +Ping \\x1b\[31m +@yearly +POST http:\/\/me:\*\*\*@.* 2991-01-01 00:00:00/);
  assert.deepEqual(show.stdout.match(/^\d{4}/gm), ['2991', '2992', '2993', '2994', '2995']);
  assert.doesNotMatch(list.stdout + show.stdout + json.stdout, /secret/);
});

test('inside a task, run and runSingle lend that task’s slot', async (t) => {
  const box = await project(t, `tasks: { a: { shell: 'true' }, b: { shell: 'true' } }`);
  const parent = box.write(
    'parent.js',
    `import { Scheduler } from 'taskfork';
    export default async (handler, file) => {
      const scheduler = new Scheduler(file);
      return { runs: [...(await scheduler.run()).runs, await scheduler.runSingle('a')] };
    };`,
  );
  await box.manager.setConcurrency(1);
  const id = await box.manager.enqueue(parent, box.path('taskfork.yaml'));
  const { result } = await box.manager.waitForTask(id, 60_000);
  assert.deepEqual(outcomes(result), ['a completed', 'a completed', 'b completed']);
});

test('onFailure tasks are pruned like runs, and go with their schedule', async (t) => {
  const settings = 'keepTaskExecutionHistory: 1\nkeepRemovedTasksInTaskExecutionHistory: false';
  const box = await project(
    t,
    `${settings}\ntasks: { job: { shell: 'false', firstExecution: 2999-01-01, onFailure: { shell: 'true' } } }`,
  );
  let alert;
  for (let round = 0; round < 3; round++) {
    await box.scheduler.runSingle('job');
    [alert] = await box.manager.listTasks({ name: 'job:onFailure' });
    await box.manager.waitForTask(alert.id);
  }
  await box.scheduler.run();
  const left = (await box.manager.listTasks()).map(({ id, name }) => (name === 'job' ? name : id));
  assert.deepEqual(left, [alert.id, 'job']);

  box.write('taskfork.yaml', `${settings}\ntasks: { other: { shell: 'true', firstExecution: 2999-01-01 } }`);
  await box.scheduler.run();
  assert.deepEqual(await box.manager.listTasks(), []);
});

for (const call of ['runSingle', 'run']) {
  test(`${call} reports its run, though another process prunes the history before it looks`, async (t) => {
    const box = await project(t, "keepTaskExecutionHistory: 1\ntasks: { job: { shell: 'false' } }");
    const { poller } = box.manager.client;
    const lookLate = t.mock.method(poller, 'until', async (check) => {
      lookLate.mock.restore();
      await box.cli(['schedule', 'run-single', 'job']);
      return poller.until(check);
    });
    const runs = call === 'run' ? (await box.scheduler.run()).runs : [await box.scheduler.runSingle('job')];
    assert.deepEqual(outcomes({ runs }), ['job failed']);
    const kept = await box.manager.listTasks();
    assert.deepEqual(
      kept.map(({ id }) => id === runs[0].id),
      [false],
    );
  });
}
