import assert from 'node:assert/strict';
import { test } from 'node:test';
import { kill } from '../../support/processes.js';
import { startProxy } from '../../support/proxy.js';
import { until } from '../../support/until.js';
import { cluster, options, sharedMongod } from './cluster.js';

const shared = sharedMongod();
const FILES = {
  // Never yields on a host that is STUCK. Elsewhere it says which processes of the first attempt still live.
  'stuck.js': `import { spawn } from 'node:child_process';
    import { existsSync, readFileSync, writeFileSync } from 'node:fs';
    const lives = (pid) => { try { return process.kill(pid, 0) && !/\\) Z/.test(readFileSync('/proc/' + pid + '/stat', 'utf8')); } catch { return false; } };
    export default (handler, { file }) => {
      if (!process.env.STUCK) return JSON.parse(readFileSync(file, 'utf8')).filter(lives);
      writeFileSync(file, JSON.stringify([process.pid, spawn('sleep', ['987'], { detached: true }).pid]));
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    };`,
  'gated.js': `import { appendFileSync, existsSync } from 'node:fs';
    export default (handler, { folder, n }) => {
      appendFileSync(folder + '/started', n + '\\n');
      while (!existsSync(folder + '/go')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      console.log('done', n);
      appendFileSync(folder + '/ended', n + '\\n');
      return n;
    };`,
};
/** A worker gives up when it can't renew for a third of this, which no stall of a busy machine should reach. */
const LEASE_MS = 12_000;
const SHORT_LEASE = { leaseMs: LEASE_MS };
const RETRY = '{ retry: { attempts: 2, delay: 0 } }';

/** A task that is stuck on host a, with b and c standing by. */
async function stuckOnFirstHost(t, queueOf = (url) => url) {
  const { url, client, join, joinAll, submit, wait } = await cluster(t, shared.mongod, FILES, SHORT_LEASE);
  const first = await join('a', { queue: queueOf(url), env: { STUCK: '1' } });
  const id = await submit(
    `return Task.execute('./stuck.js', { file: ${JSON.stringify(client.path('pids'))} }, ${RETRY});`,
  );
  await until(() => client.read('pids'));
  return { client, first, id, standBy: () => joinAll('b', 'c'), submit, wait };
}

function assertRetriedElsewhere({ status, result, history }) {
  assert.deepEqual({ status, survivors: result }, { status: 'completed', survivors: [] });
  assert.deepEqual([history[0].host, history[0].error.name], ['a', 'LeaseLostError']);
  assert.match(history[1].host, /^[bc]$/);
}

test('a killed host’s task is retried elsewhere', options, async (t) => {
  const { first, id, standBy, wait } = await stuckOnFirstHost(t);
  await standBy();
  await first.killEverything();
  assertRetriedElsewhere(await wait(id));
});

test('a host that is cut off ends its attempts before another takes them, with no manager', options, async (t) => {
  const proxy = await startProxy(t, shared.mongod);
  const { client, first, id, standBy, submit, wait } = await stuckOnFirstHost(t, (url) => proxy.urlFor(url));
  const note = client.path('shell');
  const line = `if [ -n "$STUCK" ]; then echo $PPID > ${client.path('worker')}; echo $$ > ${note}; exec sleep 987; fi; ! grep -sq 'State:.[RS]' /proc/$(cat ${note})/status`;
  const command = await submit(`return Task.execute(Task.shell(${JSON.stringify(line)}), {}, ${RETRY});`);
  await until(() => client.read('shell'));
  // A slow manager may have started a worker more, which holds no attempt and so need not end.
  const holders = [JSON.parse(client.read('pids'))[0], Number(client.read('worker'))];
  const liveHolders = () => first.processes('taskfork:worker').filter(({ pid }) => holders.includes(pid));
  assert.equal(liveHolders().length, 2);
  await standBy();
  for (const { pid } of first.processes('manager start')) kill(pid);
  proxy.cut();

  assertRetriedElsewhere(await wait(id));
  const { status, attempts } = await wait(command);
  assert.deepEqual([status, attempts], ['completed', 2]);
  assert.deepEqual([...first.processes('sleep'), ...liveHolders()], []);
});

test(
  'a task that blocks its event loop keeps its lease, and a frozen host’s late result is refused',
  options,
  async (t) => {
    const { client, join, submit, wait } = await cluster(t, shared.mongod, FILES, SHORT_LEASE);
    const first = await join('a');
    const id = await submit(`return Task.execute('./gated.js', { folder: ${JSON.stringify(client.dir)}, n: 1 });`);
    const { startedAt, pid: worker } = await client.untilStatus(id, 'processing');
    await join('b');
    for (const { pid } of first.processes('manager start')) kill(pid);
    await until(() => Date.now() > startedAt + LEASE_MS + 5000);
    assert.equal((await client.manager.getTaskStatus(id)).status, 'processing');

    kill(worker, 'SIGSTOP');
    assert.equal((await wait(id)).error.name, 'LeaseLostError');
    client.write('go');
    kill(worker, 'SIGCONT');
    await until(() => first.processes('taskfork:worker').length === 0);
    const { status, result } = await client.manager.getTaskStatus(id);
    assert.deepEqual([status, result], ['failed', null]);
  },
);

for (const signal of ['SIGTERM', 'SIGKILL']) {
  test(`no result or log is lost when mongod restarts after ${signal}`, options, async (t) => {
    const { client, joinAll, submit, wait } = await cluster(t, shared.mongod, FILES);
    await joinAll('a', 'b', 'c');
    const ids = await submit(`
      const folder = ${JSON.stringify(client.dir)};
      return Task.batch(Array.from({ length: 100 }, (_, n) => ({ work: './gated.js', params: { folder, n } }))).dispatch();`);
    await until(() => client.lines('started').length >= 3);
    client.write('go');
    await until(() => client.lines('ended').length >= 20);
    await shared.mongod.restart(signal);

    for (const [n, id] of ids.entries()) {
      const { result, attempts } = await wait(id);
      assert.deepEqual([result, attempts, await client.log(id)], [n, 1, `done ${n}\n`]);
    }
    assert.equal(client.lines('started').length, 100);
  });
}

test('a handler is told a status although the host that was to tell it is gone', options, async (t) => {
  const files = {
    'slow.js': `import { FileHandler } from 'taskfork';
      export class Slow extends FileHandler {
        static module = import.meta.url;
        async setValues(values) {
          if (process.env.STUCK && values.status === 'completed') await new Promise(() => setInterval(() => {}, 1000));
          return super.setValues(values);
        }
      }`,
  };
  const { client, join, submit } = await cluster(t, shared.mongod, files, SHORT_LEASE);
  const first = await join('a', { env: { STUCK: '1' } });
  const id = await submit(`
    const { Slow } = await import('./slow.js');
    return Task.execute(() => 1, {}, { handler: new Slow({ dir: './tasks' }) });`);
  await client.untilStatus(id, 'completed');
  await first.killEverything();
  await client.killEverything();
  await join('b');
  await until(() => JSON.parse(client.read(`tasks/${id}.json`)).status === 'completed', 60_000);
});

test('a manager that is cut off kills the commands of a worker that dies', options, async (t) => {
  const proxy = await startProxy(t, shared.mongod);
  const { url, client, join, submit, wait } = await cluster(t, shared.mongod);
  const host = await join('a', { queue: proxy.urlFor(url) });
  const id = await submit(`return Task.execute(Task.command(['sleep', '987']));`);
  const command = await until(() => host.processes('sleep')[0]);
  await until(async () => (await client.manager.getTaskStatus(id)).pid === command.pid);
  // To start this one, the manager looks at the queue again, and so sees the command.
  await wait(await submit('return Task.execute(() => {});'));

  proxy.cut();
  for (const { pid } of host.processes('taskfork:worker')) kill(pid, 'SIGKILL');
  await until(() => host.processes('sleep').length === 0);
});

test('a claim that arrives after its manager has died and its worker has left costs no attempt', options, async (t) => {
  const proxy = await startProxy(t, shared.mongod);
  const { url, join, submit, wait } = await cluster(t, shared.mongod);
  const first = await join('a', { queue: proxy.urlFor(url) });
  const held = proxy.holdBack('"holder"');
  const id = await submit('return Task.execute(() => 1, {}, { isolate: true });');
  const passOn = await held;
  for (const { pid } of first.processes('manager start')) kill(pid);
  await until(() => first.processes('taskfork:worker').length === 0);
  await passOn();

  await join('b');
  const { status, attempts } = await wait(id);
  assert.deepEqual([status, attempts], ['completed', 1]);
});
