import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { Task, TaskManager } from 'taskfork';
import { serve } from 'taskfork/server';
import { withClient } from '../../support/mongod.js';
import { until } from '../../support/until.js';
import { cluster, options, sharedMongod } from './cluster.js';

const shared = sharedMongod();
const FILES = {
  // It waits until each host has a task, so that two can't finish them all before the third has begun.
  'note.js': `import { appendFileSync, existsSync } from 'node:fs';
    import { setTimeout as sleep } from 'node:timers/promises';
    export default async (handler, { file, line }) => {
      appendFileSync(file + process.env.TASKFORK_HOST, '');
      while (!['a', 'b', 'c'].every((host) => existsSync(file + host))) await sleep(10);
      appendFileSync(file, line + '\\n');
    };`,
  // None ends until `together` of them have begun.
  'overlap.js': `import { appendFileSync, readFileSync } from 'node:fs';
    import { setTimeout as sleep } from 'node:timers/promises';
    export default async (handler, { file, together = 1 }) => {
      appendFileSync(file, '1\\n');
      do await sleep(100);
      while (readFileSync(file, 'utf8').split('\\n').length <= together);
      appendFileSync(file, '-1\\n');
    };`,
  'where.js': `export default () =>
    ({ url: import.meta.url, cwd: process.cwd(), own: process.env.OWN, secret: process.env.SECRET, given: process.env.GIVEN });`,
};
const start = (t) => cluster(t, shared.mongod, FILES);

function mostAtOnce(steps) {
  let now = 0;
  return Math.max(...steps.map((step) => (now += Number(step))));
}

test('three hosts run each of 2,000 tasks once, and the submitter runs none', options, async (t) => {
  const { client, joinAll, submit } = await start(t);
  await joinAll('a', 'b', 'c');
  const records = await submit(`
    const file = ${JSON.stringify(client.path('ran'))};
    const batch = Task.batch(Array.from({ length: 2000 }, (_, line) => ({ work: './note.js', params: { file, line } })));
    return Object.values(await batch.wait(300_000)).map(({ status, attempts, host }) => ({ status, attempts, host }));`);

  const ran = client
    .lines('ran')
    .map(Number)
    .sort((a, b) => a - b);
  assert.deepEqual(
    ran,
    Array.from({ length: 2000 }, (_, line) => line),
  );
  assert.ok(records.every(({ status, attempts }) => status === 'completed' && attempts === 1));
  assert.deepEqual(new Set(records.map(({ host }) => host)), new Set(['a', 'b', 'c']));
});

test('a group’s limit, a lock and a unique key hold across hosts', options, async (t) => {
  const { client, joinAll, submit, wait } = await start(t);
  const hosts = await joinAll('a', 'b', 'c');
  const limited = await submit(`
    const group = Task.group('few').concurrency(2);
    for (let i = 0; i < 30; i++) group.add('./overlap.js', { file: ${JSON.stringify(client.path('group'))}, together: 2 });
    return group.dispatch();`);
  // A task from run() stays on its host, so these are sure to meet across hosts.
  const source = `for (let i = 0; i < 3; i++) {
      console.log(await Task.run('./overlap.js', { file: ${JSON.stringify(client.path('lock'))} }, { lock: 'one' }));
    }
    console.log(await Task.execute('./where.js', {}, { unique: 'one', delay: 3_600_000 }));`;
  const printed = (await Promise.all(hosts.map((host) => host.script(source)))).map((text) => text.split('\n'));

  assert.equal(new Set(printed.map((ids) => ids.pop())).size, 1);
  const locked = await Promise.all(printed.flat().map(wait));
  await Promise.all(limited.map(wait));
  assert.deepEqual(locked.map(({ host }) => host).join(''), 'aaabbbccc');
  assert.deepEqual([client.lines('lock').length, mostAtOnce(client.lines('lock'))], [18, 1]);
  assert.deepEqual([client.lines('group').length, mostAtOnce(client.lines('group'))], [60, 2]);
});

test('a host runs its own copy of the code, in its own environment, and sees edits', options, async (t) => {
  const { url, client, join, submit } = await start(t);
  const host = await join('a', { env: { OWN: 'of the host' } });
  const [first, second] = await submit(
    `const run = async () => (await Task.wait(await Task.execute('./where.js', {}, { env: { GIVEN: 'yes' } }))).result;
     const first = await run();
     (await import('node:fs')).writeFileSync(${JSON.stringify(host.path('where.js'))}, 'export default () => "edited";');
     return [first, await run()];`,
    { env: { SECRET: 'hunter2' } },
  );
  assert.deepEqual(first, { url: `file://${host.path('where.js')}`, cwd: host.dir, own: 'of the host', given: 'yes' });
  assert.equal(second, 'edited');
  assert.equal(client.processes('taskfork:worker').length, 0);

  const stored = await withClient(url, async (database) =>
    JSON.stringify(await Promise.all((await database.collections()).map((each) => each.find().toArray()))),
  );
  assert.match(stored, /GIVEN/);
  assert.doesNotMatch(stored, /hunter2/);
});

test('a host that only submits drops its environment when another has completed the task', options, async (t) => {
  const { client, join, submit } = await cluster(t, shared.mongod);
  const host = await join('a');
  const line = 'echo >started; until [ -e go ]; do sleep 0.01; done';
  await submit(`return Task.execute(Task.shell('${line}'));`, { env: { TASKFORK_IDLE_MS: '0' } });
  const saved = () => readdirSync(client.home, { recursive: true }).filter((name) => name.includes('environments/'));
  await until(() => host.read('started'));
  assert.equal(saved().length, 1);
  assert.equal(JSON.parse((await client.cli(['manager', 'status', '--json'])).stdout).running, true);
  host.write('go');
  await until(() => saved().length === 0 && client.processes().length === 0);
});

test('a custom handler’s class is loaded from the host’s root', options, async (t) => {
  const { client, join, submit } = await start(t);
  const host = await join('a');
  for (const box of [client, host]) {
    box.write(
      'own.js',
      `import { FileHandler } from 'taskfork';
      export class Own extends FileHandler { static module = import.meta.url; origin = import.meta.url; }`,
    );
  }
  const { result } = await submit(`
    const { Own } = await import('./own.js');
    return Task.wait(await Task.execute((handler) => handler.origin, {}, { handler: new Own({ dir: './tasks' }) }));`);
  assert.equal(result, `file://${host.path('own.js')}`);
});

test('a host serves only its groups, is listed, and can leave', options, async (t) => {
  const { client, hosts, join, submit, wait } = await start(t);
  const gpu = await join('ignored', { flags: ['--host', 'gpu', '--groups', 'render, encode'] });
  const [plain, render] = await submit(`
    return [await Task.execute('./where.js', {}, 20), await Task.execute('./where.js', {}, { group: 'render' })];`);
  assert.equal((await wait(render)).host, 'gpu');
  const { status, waitingFor } = await client.manager.getTaskStatus(plain);
  assert.deepEqual([status, waitingFor], ['pending', 'a free slot on a host that is up and serves it']);

  const any = await join('any');
  assert.equal((await wait(plain)).host, 'any');
  await until(async () => (await hosts()).every(({ up }) => up));
  assert.deepEqual(
    (await hosts()).map(({ name, groups }) => [name, groups]),
    [
      ['any', null],
      ['gpu', ['render', 'encode']],
    ],
  );
  assert.match((await client.cli(['manager', 'status'])).stdout, /gpu.*render, encode/);

  for (const box of [gpu, any]) {
    const { code, stderr } = await box.cli(['manager', 'stop']);
    assert.equal(code, 0);
    assert.match(stderr, /has left the queue/);
  }
  assert.deepEqual(await hosts(), []);
  assert.equal((await wait(await submit(`return Task.execute('./where.js');`))).host, 'client');
});

test('another host reads, follows, cancels and cleans a task', options, async (t) => {
  const { url, client, join, submit } = await start(t);
  const host = await join('a');
  const id = await submit(
    `return Task.execute(Task.shell('trap "echo bye; exit" TERM; echo héllo; sleep 987 & wait'));`,
  );
  let text = '';
  const following = (async () => {
    for await (const piece of (await client.manager.attach(id)).tail()) text += piece;
  })();
  await until(() => text === 'héllo\n' && host.processes('sleep 987').length === 2);
  assert.equal(await client.manager.cancelTask(id), true);
  await following;
  assert.match(text, /^héllo\n.*bye\n$/s);
  assert.equal(await client.log(id), text);
  assert.deepEqual(host.processes('sleep 987'), []);
  assert.deepEqual(
    readdirSync(host.home, { recursive: true }).filter((name) => name.includes('logs/')),
    [],
  );

  await client.manager.clean({});
  assert.equal(await withClient(url, (database) => database.collection('taskfork_queue_logs').countDocuments()), 0);
});

test('three hosts run each occurrence of a schedule once', options, async (t) => {
  const { client, joinAll } = await start(t);
  await joinAll('a', 'b', 'c');
  client.write(
    'taskfork.yml',
    `name: shared\nkeepTaskExecutionHistory: 1000\ntasks:\n  tick:\n    cronExpression: '* * * * * *'\n    shell: echo $TASKFORK_TASK_ID $PWD >> ${client.path('ticks')}\n`,
  );
  const started = await client.cli(['schedule', 'start']);
  assert.equal(started.code, 0, started.stderr);
  await client.killEverything();
  await until(() => client.lines('ticks').length >= 6, 90_000);
  await client.cli(['schedule', 'stop']);

  const runs = client.lines('ticks').map((line) => line.split(' '));
  const records = await Promise.all(runs.map(([id]) => client.manager.getTaskStatus(id)));
  assert.equal(new Set(records.map(({ runAt }) => runAt)).size, runs.length);
  assert.ok(runs.every(([, cwd]) => cwd !== client.dir));
});

test('an HTTP task is delivered by a host, and the JSON API shows it', options, async (t) => {
  const { url, client, join, wait } = await start(t);
  await join('a');
  const bodies = [];
  const target = createServer(async (request, response) => {
    bodies.push((await request.toArray()).join(''));
    response.end('thanks');
  });
  await once(target.listen(0, '127.0.0.1'), 'listening');
  t.after(() => target.close().closeAllConnections());
  const id = await client.manager.enqueue(
    Task.http({ url: `http://127.0.0.1:${target.address().port}/`, data: { n: 1 } }),
  );
  await wait(id);
  assert.deepEqual(bodies, ['{"n":1}']);

  const server = await serve({ home: client.home, queue: url, listen: '127.0.0.1:0' });
  try {
    const { status, host } = await (
      await fetch(`${server.url}/api/tasks/${id}`, { headers: { authorization: `Bearer ${server.adminSecret}` } })
    ).json();
    assert.deepEqual([status, host], ['completed', 'a']);
  } finally {
    await server.close();
  }
});

test('one home serves the local queue and two MongoDB queues, each apart', options, async (t) => {
  const { url, client } = await start(t);
  for (const queue of ['', url, shared.mongod.newUrl()]) {
    const manager = new TaskManager({ home: client.home, queue });
    const { result } = await manager.waitForTask(await manager.enqueue(() => process.env.TASKFORK_QUEUE), 60_000);
    assert.equal(result, queue);
    assert.equal((await manager.getMetrics()).totalTasks, 1);
    await manager.close();
  }
  assert.ok(existsSync(`${client.home}/queue.sqlite`));
});
