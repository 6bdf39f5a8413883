import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { inspect } from 'node:util';
import { InvalidInputError, MongoHandler, StorageError, Task, TaskNotFoundError } from 'taskfork';
import { copyLifecycle } from '../../src/attach/lifecycle.ts';
import { MongoConnection } from '../../src/mongo/connection.ts';
import { freePort, skipWithoutMongo, skipWithoutOwnMongod, startMongod, withClient } from '../support/mongod.js';
import { sandbox } from '../support/sandbox.js';
import { runScript } from './scripts.js';

const hidesPassword = (error) => !inspect(error, { depth: 9 }).includes('sesame');

test('a malformed URL is refused without being quoted', () => {
  const urls = ['localhost', 'http://me:sesame@db', 'mongodb://me:a@sesame@db', 'mongodb://me:a/sesame@db', undefined];
  for (const url of urls) {
    assert.throws(
      () => new MongoHandler({ url }),
      (error) => error instanceof InvalidInputError && /mongodb:\/\//.test(error.message) && hidesPassword(error),
    );
  }
  assert.throws(() => new MongoHandler({ uri: 'mongodb://db' }), /Did you mean "url"/);
});

test('an option that the driver refuses is a StorageError', async () => {
  const handler = new MongoHandler({
    url: `mongodb://me:sesame@127.0.0.1:${await freePort()}/?nonsense=1`,
    taskId: 'a',
  });
  await assert.rejects(handler.get(), (error) => error instanceof StorageError && hidesPassword(error));
});

test('a server that is down gives an error with its address, and the script then exits', async () => {
  const port = await freePort();
  const output = await runScript(`
    const handler = new taskfork.MongoHandler({ url: 'mongodb://me:sesame@127.0.0.1:${port}/app', taskId: 'a' });
    await handler.set('key', 1).catch(console.log);`);
  assert.ok(output.startsWith(`StorageError: Cannot reach MongoDB at mongodb://me:***@127.0.0.1:${port}/app`), output);
  assert.ok(hidesPassword(output));
});

test('a replica set that is not initiated, or has another name, is not taken for a server that is down', {
  skip: skipWithoutOwnMongod,
}, async (t) => {
  const refusal = async (initiate, query, remedy) => {
    const server = await startMongod({ replicaSet: true, initiate });
    t.after(() => server.close());
    await assert.rejects(new MongoHandler({ url: server.url + query }).open(), remedy);
  };
  await refusal(false, '', /run rs\.initiate\(\)/);
  await refusal(true, '?replicaSet=other', /the URL's replicaSet/);
});

describe('with a server', { skip: skipWithoutMongo }, () => {
  const ownServer = { skip: skipWithoutOwnMongod };
  let server;
  before(async () => {
    server = await startMongod();
  });
  after(() => server.close());

  const create = (taskId, url = server.url) => new MongoHandler({ url, taskId });
  const source = (taskId) => `new taskfork.MongoHandler(${JSON.stringify({ url: server.url, taskId })})`;
  const countDocuments = (url, name) => withClient(url, (database) => database.collection(name).countDocuments());

  test('a task is one document, whose simple values can be queried', async () => {
    await create('query').setValues({ status: 'completed', percent: 100 });
    const find = (database) => database.collection('taskfork_values').find({ 'values.status': 'completed' }).toArray();
    assert.deepEqual(await withClient(server.url, find), [
      { _id: 'query', revision: 0, values: { status: 'completed', percent: 100 } },
    ]);
  });

  test('the latest revision stands, in whichever order handlers make the document and write to it', async () => {
    for (const first of [1, 2, 3, 4]) {
      const revisions = [first, ...[1, 2, 3, 4].filter((revision) => revision !== first)];
      await Promise.all(revisions.map((pid) => copyLifecycle(create(`order${first}`), { pid }, pid)));
      assert.equal(await create(`order${first}`).get('pid'), 4);
    }
  });

  test('a handler from an earlier revision still stores its own values, and deletes no later result', async () => {
    const [earlier, later, result] = [create('earlier'), create('earlier'), 'x'.repeat(1e5)];
    await copyLifecycle(earlier, { status: 'processing' }, 1);
    await copyLifecycle(later, { status: 'completed', result }, 2);
    const before = await later.get();
    await earlier.setValues({ result: 'stale', revision: 'mine' });
    assert.deepEqual(await later.get(), { ...before, result, revision: 'mine' });
  });

  test('a large value leaves nothing behind when it is replaced or removed', async () => {
    const url = server.newUrl();
    const handler = create('large', url);
    for (const letter of 'abc') await handler.setValues({ one: letter.repeat(1e5), two: letter.repeat(1e5) });
    await handler.set('two', 'small');
    assert.equal(await countDocuments(url, 'taskfork_large_values'), 1);
    await handler.remove();
    assert.equal(await countDocuments(url, 'taskfork_large_values'), 0);
  });

  test('a write from an earlier revision leaves only the large values that it stored', async () => {
    const url = server.newUrl();
    const [earlier, later, large] = [create('refused', url), create('refused', url), 'x'.repeat(1e5)];
    await copyLifecycle(earlier, { status: 'processing' }, 1);
    await copyLifecycle(later, { status: 'completed' }, 2);
    await earlier.setValues({ result: large, mine: large });
    assert.equal(await later.get('mine'), large);
    assert.equal(await countDocuments(url, 'taskfork_large_values'), 1);
  });

  test('an attached handler stores nothing once its task has been cleaned', async (t) => {
    const { manager } = await sandbox(t);
    const url = server.newUrl();
    const id = await manager.run(Task.command(['true']), undefined, { handler: new MongoHandler({ url }) });
    await manager.waitForTask(id);
    const handler = await manager.attach(id);
    await Promise.all([handler.set('key', 'in time'), handler.writeLog('in time')]);
    await manager.clean();

    await assert.rejects(handler.set('key', 'x'.repeat(1e5)), TaskNotFoundError);
    await assert.rejects(handler.writeLog('late'), TaskNotFoundError);
    for (const name of ['values', 'large_values', 'logs'])
      assert.equal(await countDocuments(url, `taskfork_${name}`), 0);
  });

  test('an idle connection is no active resource, and lets the script end', async () => {
    const output = await runScript(`
      const seen = { before: process.getActiveResourcesInfo().filter((type) => type !== 'CloseReq') };
      const handlers = Array.from({ length: 5 }, () => ${source('idle')});
      await Promise.all(handlers.map((handler) => handler.writeLog('line')));
      seen.after = process.getActiveResourcesInfo();
      process.once('beforeExit', () => console.log(JSON.stringify(seen)));`);
    assert.deepEqual(JSON.parse(output), { before: [], after: [] });
  });

  test("the caller's own timers still hold the process after a call", async () => {
    const output = await runScript(`
      const handler = ${source('timers')};
      handler.set('key', 1).then(() => setTimeout(async () => {
        await handler.get('key');
        setTimeout(() => console.log('fired'), 20);
      }, 20));`);
    assert.equal(output, 'fired\n');
  });

  test('a call that is pending while the event loop is blocked does not fail', async () => {
    await runScript(`
      const stored = ${source('blocked')}.set('key', 1);
      await new Promise(setImmediate);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4500);
      await stored;`);
    assert.equal(await create('blocked').get('key'), 1);
  });

  test('a read at the end of a long log examines no more documents than in a short one', ownServer, async () => {
    const url = server.newUrl();
    const examinedAtEnd = async (taskId, lines) => {
      const handler = create(taskId, url);
      for (let line = 0; line < lines; line++) await handler.writeLog('line');
      return withClient(url, async (database) => {
        await database.command({ profile: 2 });
        assert.equal((await handler.readLog(lines * 5 - 7)).text, 'e\nline\n');
        await database.command({ profile: 0 });
        const operations = await database
          .collection('system.profile')
          .find({ ns: /taskfork_logs/ })
          .toArray();
        await database.dropCollection('system.profile');
        return operations.reduce((sum, { docsExamined, keysExamined }) => sum + docsExamined + keysExamined, 0);
      });
    };
    const short = await examinedAtEnd('short', 3);
    assert.ok(short > 0 && (await examinedAtEnd('long', 200)) <= short + 2);
  });

  test('an append that was stored but not acknowledged is not stored twice', ownServer, async () => {
    const handler = create('ack');
    await handler.writeLog('one');
    const data = { failCommands: ['insert'], writeConcernError: { code: 91, errmsg: 'shutting down' } };
    await withClient(server.url, (database) =>
      database.admin().command({ configureFailPoint: 'failCommand', mode: { times: 1 }, data }),
    );
    await handler.writeLog('two');
    await handler.writeLog('three');
    assert.equal((await handler.readLog()).text, 'one\ntwo\nthree\n');
  });

  test("a socket's own error, which the driver can let through, counts as an outage", async () => {
    const connection = MongoConnection.to(server.url);
    const broken = () => Promise.reject(Object.assign(new Error('ended by the other party'), { code: 'EPIPE' }));
    const attempts = [broken, async () => 'second try'];
    assert.equal(await connection.runRepeatable(() => attempts.shift()()), 'second try');
    await assert.rejects(connection.run(broken), /StorageError: Cannot reach MongoDB/);
    await connection.close();
  });

  test('a wrong password gives an error that hides it', ownServer, async () => {
    await assert.rejects(create('login', server.url.replace('//', '//me:sesame@')).open(), (error) => {
      assert.match(error.message, /^Cannot log in to MongoDB at mongodb:\/\/me:\*\*\*@127/);
      return error instanceof StorageError && hidesPassword(error);
    });
  });

  test('it fails while the server is down, and goes on after a crash with nothing lost', ownServer, async () => {
    const handler = create('restart');
    await Promise.all([handler.set('key', 'kept'), handler.writeLog('before')]);
    await server.stop('SIGKILL');
    await assert.rejects(handler.get('key'), /StorageError: Cannot reach MongoDB/);
    await server.start();
    await handler.writeLog('after');
    assert.equal(await handler.get('key'), 'kept');
    assert.equal((await handler.readLog()).text, 'before\nafter\n');
  });
});
