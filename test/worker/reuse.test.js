import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { TaskBatch } from 'taskfork';
import { sandbox } from '../support/sandbox.js';
import { pid, queued } from '../support/works.js';

async function look() {
  await new Promise((resolve) => setTimeout(resolve, 60));
  return { cwd: process.cwd(), leak: process.env.LEAK ?? null, id: process.env.TASKFORK_TASK_ID };
}

/** Runs the work and then another in the one slot, checks that nothing reached the second, and describes the first. */
async function runBeforeAnother(box, work, params) {
  await box.manager.setConcurrency(1);
  const records = await new TaskBatch([{ work, params }, look], { manager: box.manager }).wait(60_000);
  const [first, second] = Object.values(records);
  assert.deepEqual(second.result, { cwd: process.cwd(), leak: null, id: second.id });
  assert.equal(await box.log(second.id), '');
  return { status: first.status, log: await box.log(first.id), wasReused: first.pid === second.pid };
}

async function slowServer(t) {
  const server = createServer((_request, response) => setTimeout(() => response.end('answer'), 40)).listen(
    0,
    '127.0.0.1',
  );
  t.after(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

test('what work leaves pending ends in its own log, and its worker is reused', async (t) => {
  const box = await sandbox(t);
  const url = await slowServer(t);
  const leftovers = {
    'a timer': () => void setTimeout(console.log, 30, 'late'),
    'a chain of timers': () => void setTimeout(() => setImmediate(() => setTimeout(console.log, 10, 'late')), 10),
    'file I/O': async () => void (await import('node:fs')).readFile(process.execPath, () => console.log('late')),
    'crypto work': async () =>
      void (await import('node:crypto')).pbkdf2('a', 'b', 100_000, 64, 'sha512', () => console.log('late')),
    'a subprocess': async () =>
      void (await import('node:child_process')).spawn('sh', ['-c', 'sleep 0.03; echo late'], { stdio: 'inherit' }),
    'an http request': async (_handler, { url }) =>
      void (await import('node:http')).get(url, (response) => response.resume().on('end', () => console.log('late'))),
    'a fetch': (_handler, { url }) =>
      void fetch(url)
        .then((response) => response.text())
        .then(() => console.log('late')),
    'crypto work after a fetch': async (_handler, { url }) => {
      await (await fetch(url)).text();
      (await import('node:crypto')).pbkdf2('a', 'b', 100_000, 64, 'sha512', () => console.log('late'));
    },
    'crypto work beside an idle connection': async (_handler, { url }) => {
      const socket = (await import('node:net')).connect(new URL(url).port, '127.0.0.1');
      await new Promise((resolve) => socket.once('connect', resolve));
      (await import('node:crypto')).pbkdf2('a', 'b', 100_000, 64, 'sha512', () => console.log('late'));
    },
  };
  for (const [name, work] of Object.entries(leftovers)) {
    await t.test(name, async () => {
      assert.deepEqual(await runBeforeAnother(box, work, { url }), {
        status: 'completed',
        log: 'late\n',
        wasReused: true,
      });
    });
  }
});

test('a worker is not reused after work that', async (t) => {
  const box = await sandbox(t);
  const envFile = box.write('.env', 'LEAK=yes');
  const changes = {
    'changed the directory': () => process.chdir('/'),
    'set a variable': () => void Object.assign(process.env, { LEAK: 'yes' }),
    'replaced the environment': () => void Object.assign(process, { env: { LEAK: 'yes' } }),
    'redefined the environment': () => void Object.defineProperty(process, 'env', { value: { LEAK: 'yes' } }),
    'set a variable through an import': async () =>
      void Object.assign((await import('node:process')).env, { LEAK: 'yes' }),
    'loaded variables from a file': (_handler, { envFile }) => process.loadEnvFile(envFile),
    'changed the umask': () => process.umask(0),
    'completed with a timer pending': (handler) => handler.complete(void setInterval(console.log, 20, 'leak')),
    'left a process in the background': async () =>
      void (await import('node:child_process')).execSync('while sleep 0.02; do echo leak; done &', {
        stdio: 'inherit',
      }),
  };
  for (const [name, work] of Object.entries(changes)) {
    await t.test(name, async () => {
      const { status, wasReused } = await runBeforeAnother(box, work, { envFile });
      assert.deepEqual([status, wasReused], ['completed', false]);
    });
  }
});

test('output that work ends or corks goes to its own log, and the next task’s is not lost', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  const works = [
    () => void process.stdout.end('first\n'),
    () => void process.stderr.end('first\n'),
    () => void [process.stdout.cork(), process.stdout.cork(), console.log('first')],
  ];
  for (const work of works) {
    const items = [work, () => console.log('second')];
    const [first, second] = Object.values(await new TaskBatch(items, { manager: box.manager }).wait(60_000));
    assert.deepEqual([await box.log(first.id), await box.log(second.id)], ['first\n', 'second\n']);
    assert.notEqual(first.pid, second.pid);
  }
});

test('an unreferenced timer of an earlier task', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  const leaveTimer = (_handler, { kind }) => {
    const act = () => {
      console.log(`${kind} printed`);
      setImmediate(globalThis.onFired);
      if (kind !== 'is harmless') throw new Error(`${kind} broke`);
    };
    const actions = {
      rejects: () => void Promise.resolve().then(act),
      'throws later': () => setImmediate(act),
      'sets another': () => setTimeout(act).unref(),
    };
    const timer = setInterval(() => {
      if (!globalThis.onFired) return;
      clearInterval(timer);
      (actions[kind] ?? act)();
    }, 5).unref();
  };
  const awaitTimer = async () => {
    const keepAlive = setInterval(() => {}, 1000);
    await new Promise((resolve) => Object.assign(globalThis, { onFired: resolve }));
    globalThis.onFired = clearInterval(keepAlive);
    console.log('mine');
  };
  for (const kind of ['is harmless', 'throws', 'rejects', 'throws later', 'sets another']) {
    await t.test(kind, async () => {
      const items = [{ work: leaveTimer, params: { kind } }, awaitTimer, pid];
      const [first, second, third] = Object.values(await new TaskBatch(items, { manager: box.manager }).wait(60_000));
      assert.deepEqual([second.pid, second.status, await box.log(second.id)], [first.pid, 'completed', 'mine\n']);
      const ownLog = readFileSync(box.manager.client.home.ownLog, 'utf8');
      const isNoted = ownLog.includes(`${first.id} left behind has failed: Error: ${kind} broke`);
      assert.ok(ownLog.includes(`${kind} printed\n`));
      assert.deepEqual([isNoted, third.pid !== second.pid], Array(2).fill(kind !== 'is harmless'));
    });
  }
});

test('an unreferenced timer fails the task that set it', async (t) => {
  const { error } = await queued(await sandbox(t), (handler) => {
    const keepAlive = setInterval(() => {}, 1000);
    setTimeout(() => handler.nope(clearInterval(keepAlive))).unref();
    return new Promise(() => {});
  });
  assert.match(error.message, /nope/);
});

test('what is still pending after five seconds is cut off, and the log says so', async (t) => {
  const box = await sandbox(t);
  const { status, log, wasReused } = await runBeforeAnother(box, async () => {
    setInterval(() => {}, 1000);
    (await import('node:child_process')).spawn('sleep', ['99']);
  });
  assert.deepEqual([status, wasReused, box.processes('sleep 99')], ['completed', false, []]);
  assert.match(log, /a (timer and a subprocess|subprocess and a timer) still pending, which was cut off/);
  assert.match(log, /close what keeps it going.*handler\.complete\(\)/);
});

test('tasks share module state, unless they are isolated', async (t) => {
  const box = await sandbox(t);
  const counter = box.write('counter.js', 'let count = 0; export default () => ++count;');
  await box.manager.setConcurrency(1);
  const items = [counter, counter, counter, { work: counter, isolate: true }];
  const records = Object.values(await new TaskBatch(items, { manager: box.manager }).wait(60_000));
  assert.deepEqual(
    records.map(({ result }) => result),
    [1, 2, 3, 1],
  );
  assert.notEqual((await queued(box, pid)).result, records[3].pid);
});

test('each task has its own log, among silent tasks too, and cleaning leaves no file', async (t) => {
  const box = await sandbox(t);
  const work = (_handler, { text }) => void (text && process.stdout.write(text));
  const items = Array.from({ length: 90 }, (_, index) => ({
    work,
    params: { text: index % 3 === 2 ? `${index}` : '' },
  }));
  for (const { id, params } of Object.values(await new TaskBatch(items, { manager: box.manager }).wait(60_000))) {
    assert.equal(await box.log(id), params.text);
  }
  await box.manager.clean();
  // Counted first, because an idle worker may leave at any time, and takes its spare file along.
  const workers = box.processes('taskfork:worker').length;
  const logs = readdirSync(box.home, { recursive: true }).filter((name) => name.includes('logs/'));
  assert.ok(logs.length <= workers);
});

test('a handler that is kept past its task writes to the log of that task', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  const items = [
    (handler) => void Object.assign(globalThis, { kept: handler }),
    () => globalThis.kept.writeLog('late'),
  ];
  const ids = Object.keys(await new TaskBatch(items, { manager: box.manager }).wait(60_000));
  assert.deepEqual(await Promise.all(ids.map((id) => box.log(id))), ['late\n', '']);
});

test('a silent task that is retried does not get the log that it passed on', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  const items = [() => JSON.nope(), () => console.log('second')];
  const [first, second] = Object.keys(await new TaskBatch(items, { manager: box.manager }).wait(60_000));
  await box.manager.waitForTask(await box.manager.retryTask(first));
  assert.equal(await box.log(first), '');
  await box.manager.clean({ status: 'failed' });
  assert.equal(await box.log(second), 'second\n');
});

test('tasks share an open connection, and can wait on it alone', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  const ask = async (_handler, { url }) => {
    globalThis.socket ??= (await import('node:net')).connect(new URL(url).port, '127.0.0.1');
    globalThis.socket.write('GET / HTTP/1.1\r\nHost: here\r\n\r\n');
    await new Promise((resolve) => globalThis.socket.once('data', resolve));
    return globalThis.socket.localPort;
  };
  const items = Array(2).fill({ work: ask, params: { url: await slowServer(t) } });
  const [first, second] = Object.values(await new TaskBatch(items, { manager: box.manager }).wait(60_000));
  assert.deepEqual([second.status, second.result], ['completed', first.result]);
});

test('process.env can be cloned, and a change is noticed however long ago it was taken', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(1);
  const items = [
    () => structuredClone(Object.assign(globalThis, { kept: process.env }).kept).TASKFORK_TASK_ID,
    () => void Object.assign(globalThis.kept, { LEAK: 'yes' }),
    () => process.env.LEAK ?? 'no',
  ];
  const [first, second, third] = Object.values(await new TaskBatch(items, { manager: box.manager }).wait(60_000));
  assert.deepEqual([first.result, second.pid, third.result], [first.id, first.pid, 'no']);
});

test('empty tasks do not make their worker compare the environment', async (t) => {
  const box = await sandbox(t, { queue: '' });
  await box.manager.setConcurrency(1);
  const empty = box.write('empty.js', 'export default () => {};');
  const items = [empty, empty, () => 'get' in Object.getOwnPropertyDescriptor(process, 'env')];
  const [first, , last] = Object.values(await new TaskBatch(items, { manager: box.manager }).wait(60_000));
  assert.deepEqual([last.pid, last.result], [first.pid, true]);
});
