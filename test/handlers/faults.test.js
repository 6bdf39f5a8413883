// Real tasks whose store fails, or whose custom handler has bad manners.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { FileHandler, JsonHandler, MongoHandler, StorageError, Task } from 'taskfork';
import { lifecycleOf } from '../../src/attach/lifecycle.ts';
import { freePort, skipWithoutOwnMongod, startMongod, withClient } from '../support/mongod.js';
import { kill } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import { range } from '../support/range.js';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { tailOf } from './stores.js';

test('20 tasks set 50 keys each through one JsonHandler file, some are killed, and every acknowledged key is there', async (t) => {
  const box = await sandbox(t);
  const work = async (handler, { dieAt }) => {
    for (let index = 0; index < 50; index++) {
      // From another process, so that it can land in the middle of a write.
      if (index === dieAt) require('node:child_process').spawn('kill', ['-KILL', String(process.pid)]);
      await handler.set(`key${index}`, index);
      console.log(String(index));
    }
  };
  const start = (index) =>
    box.manager.run(
      work,
      { dieAt: index % 3 ? -1 : index },
      { handler: new JsonHandler({ file: box.path('db.json') }) },
    );
  const ids = await Promise.all(range(20).map(start));
  const records = await Promise.all(ids.map((id) => box.manager.waitForTask(id)));

  const tasks = JSON.parse(box.read('db.json'));
  assert.ok(records.some(({ status }) => status === 'failed'));
  for (const { id, status } of records) {
    const acknowledged = box.lines(`${id}.log`).map(Number);
    assert.equal(tasks[id].status, status);
    if (status === 'completed') assert.equal(acknowledged.length, 50);
    for (const index of acknowledged) assert.equal(tasks[id][`key${index}`], index);
  }
});

test('a damaged JSON file refuses the submission by name, and stays as it is', async (t) => {
  const box = await sandbox(t);
  const file = box.write('db.json', '{"old": {"status": "comp');
  await assert.rejects(
    box.manager.run(() => {}, {}, { handler: new JsonHandler({ file }) }),
    (error) => error instanceof StorageError && error.message.includes(file),
  );
  assert.equal(box.read('db.json'), '{"old": {"status": "comp');
  assert.deepEqual(await box.manager.listTasks(), []);
});

test('a value that was set just before process.exit() is stored in the file', async (t) => {
  const box = await sandbox(t);
  const work = (handler) => {
    handler.set('last', 'words');
    process.exit(0);
  };
  const id = await box.manager.run(work, {}, { handler: new FileHandler({ dir: box.dir }) });
  assert.equal((await box.manager.waitForTask(id)).status, 'completed');
  assert.equal(JSON.parse(box.read(`${id}.json`)).last, 'words');
});

test('a MongoDB that is down refuses the submission, with its address', async (t) => {
  const box = await sandbox(t);
  const url = `mongodb://127.0.0.1:${await freePort()}`;
  await assert.rejects(
    box.manager.run(() => {}, {}, { handler: new MongoHandler({ url }) }),
    (error) => error instanceof StorageError && error.message.includes(url),
  );
  assert.deepEqual(await box.manager.listTasks(), []);
});

describe('MongoDB mid-task', { skip: skipWithoutOwnMongod }, () => {
  let server;
  before(async () => {
    server = await startMongod();
  });
  after(() => server.close());

  test('a crash and restart loses no line, value or result', async (t) => {
    const box = await sandbox(t);
    const work = async (handler, { flag }) => {
      console.log('before');
      while (!require('node:fs').existsSync(flag)) await new Promise((resolve) => setTimeout(resolve, 10));
      console.log('during');
      const stored = handler.set('key', 'set while down');
      // Longer than a call outside a task would wait.
      await new Promise((resolve) => setTimeout(resolve, 4500));
      require('node:fs').rmSync(flag);
      await stored;
      return 'done';
    };
    const handler = new MongoHandler({ url: server.url });
    const id = await box.manager.run(work, { flag: box.path('down') }, { handler });
    await box.untilLog(id, 'before');
    await server.stop('SIGKILL');
    const flag = box.write('down');
    await until(() => !existsSync(flag));
    await server.start();

    assert.equal((await box.manager.waitForTask(id)).result, 'done');
    const { status, result, key } = await handler.get();
    assert.deepEqual({ status, result, key }, { status: 'completed', result: 'done', key: 'set while down' });
    assert.equal(await box.log(id), 'before\nduring\n');
  });

  /** Kills a task's worker while the proxy holds its write of this text. `land` lets that write arrive. */
  async function killedDuringWrite(t, text, work, options) {
    const [box, proxy] = [await sandbox(t), await startProxy(t, server)];
    const handler = new MongoHandler({ url: proxy.urlFor(server.url) });
    const held = proxy.holdBack(text);
    const id = await box.manager.enqueue(work, {}, { handler, ...options });
    const land = await held;
    kill((await box.manager.getTaskStatus(id)).pid);
    return { box, id, land };
  }

  async function assertUnmovedBy(land, { box, id }, status) {
    const record = await box.manager.waitForTask(id);
    assert.equal(record.status, status);
    await land();
    const values = await new MongoHandler({ url: server.url, taskId: id }).get();
    assert.deepEqual(values, lifecycleOf(record));
  }

  for (const [status, options] of [
    ['failed', {}],
    ['completed', { retry: { attempts: 2, delay: 0 } }],
    ['completed', { repeat: { every: 0, times: 2 } }],
  ]) {
    test(`a killed worker's late status does not replace ${status}, with ${JSON.stringify(options)}`, async (t) => {
      const { land, ...task } = await killedDuringWrite(t, 'processing', () => 'done', options);
      await assertUnmovedBy(land, task, status);
    });
  }

  test("a killed worker's late status does not replace that of an explicit retry", async (t) => {
    const { land, ...task } = await killedDuringWrite(t, 'processing', () => 'done');
    await task.box.manager.waitForTask(task.id);
    await task.box.manager.retryTask(task.id);
    await assertUnmovedBy(land, task, 'completed');
  });

  test("a killed worker's late percent does not replace that of the next attempt", async (t) => {
    const percent = Buffer.from(Float64Array.of(12.3).buffer);
    const options = { retry: { attempts: 2, delay: 0 } };
    const { land, ...task } = await killedDuringWrite(t, percent, (handler) => handler.setPercent(12.3), options);
    await assertUnmovedBy(land, task, 'completed');
  });

  test('a delivery that fails halfway is not repeated in the log', async (t) => {
    const box = await sandbox(t);
    const data = { failCommands: ['insert'], errorCode: 8 };
    const failInserts = (mode) =>
      withClient(server.url, (database) => database.admin().command({ configureFailPoint: 'failCommand', mode, data }));
    await failInserts({ skip: 2 });
    const work = () => console.log(Array.from({ length: 100_000 }, (_, index) => index).join('\n'));
    const id = await box.manager.run(work, {}, { handler: new MongoHandler({ url: server.url }) });
    await box.untilLog(id, '\n30000\n');
    await failInserts('off');
    assert.ok((await tailOf(await box.manager.attach(id))) === `${range(100_000).join('\n')}\n`);
  });
});

describe('a custom handler', () => {
  const runWith = async (t, members, work) => {
    const box = await sandbox(t);
    const file = box.write(
      'custom.js',
      `import fs from 'node:fs';
      import { FileHandler } from 'taskfork';
      export class Custom extends FileHandler { static module = import.meta.url; ${members} }`,
    );
    const { Custom } = await import(file);
    const id = await box.manager.run(work, undefined, { handler: new Custom({ dir: box.dir, prefix: '> ' }) });
    assert.equal((await box.manager.waitForTask(id, 120_000)).status, 'completed');
    return { box, log: await tailOf(await box.manager.attach(id)) };
  };

  test('may extend a built-in one with options of its own', async (t) => {
    const members = 'writeLog(message) { return super.writeLog(this.options.prefix + message); }';
    assert.equal((await runWith(t, members, Task.command(['printf', 'a\\nb']))).log, '> a\n> b\n');
  });

  test('whose writeLog prints is not handed its own output', async (t) => {
    const members = `async writeLog(message) {
      console.log('storing', message);
      await super.writeLog(message);
      await new Promise((resolve) => setTimeout(resolve, 20));
      console.error('stored', message);
    }`;
    const { box, log } = await runWith(t, members, async () => {
      for (const line of ['a', 'b', 'c']) await new Promise((resolve) => setTimeout(resolve, 30, console.log(line)));
    });
    assert.equal(log, 'a\nb\nc\n');
    assert.match(box.read('home/taskfork.log'), /storing a\nstored a\n/);
  });

  test('that takes over 5 seconds for its backlog is not taken for work left pending', async (t) => {
    const members = `async writeLog(message) {
      await new Promise((resolve) => setTimeout(resolve, 100));
      await super.writeLog(message);
    }`;
    const { log } = await runWith(t, members, async () => {
      console.log('line\n'.repeat(54).trim());
      await new Promise((resolve) => setTimeout(resolve, 50));
    });
    assert.equal(log, 'line\n'.repeat(54));
  });

  test('gets a line of 3 MiB in one piece', async (t) => {
    const members = 'writeLog(message) { return super.writeLog(message.length); }';
    assert.equal((await runWith(t, members, () => console.log('x'.repeat(3_000_000)))).log, '3000000\n');
  });

  test('whose writeLog fails now and then loses no line, and repeats none', async (t) => {
    const members = `calls = 0;
      writeLog(message) { if (++this.calls % 3 === 0) throw new Error('busy'); return super.writeLog(message); }`;
    assert.equal((await runWith(t, members, Task.command(['seq', '6']))).log, '1\n2\n3\n4\n5\n6\n');
  });

  test('whose readLog always gives the whole log can still be tailed', async (t) => {
    const members = "readLog() { return fs.readFileSync(this.logFile(), 'utf8'); }";
    const { log } = await runWith(t, members, Task.command(['seq', '0', '199999']));
    assert.ok(log === `${range(200_000).join('\n')}\n`);
  });
});
