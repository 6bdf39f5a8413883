// What FileHandler and JsonHandler have in common: JSON files that people can see and edit.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { FileHandler, InvalidInputError, JsonHandler, StorageError } from 'taskfork';
import { FileLock } from '../../src/process/file-lock.ts';
import { startScript } from './scripts.js';
import { newFolder } from './stores.js';

const kinds = [
  { Class: FileHandler, option: 'dir', place: '.', name: 'a.json', wrap: (values) => values },
  { Class: JsonHandler, option: 'file', place: 'db.json', name: 'db.json', wrap: (values) => ({ a: values }) },
];
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

for (const { Class, option, place, name, wrap } of kinds) {
  const setUp = (folder = newFolder()) => ({
    folder,
    file: join(folder, name),
    handler: new Class({ [option]: join(folder, place), taskId: 'a' }),
  });

  describe(Class.name, () => {
    test('the constructor checks its options, and makes the path absolute', () => {
      for (const options of [undefined, 'path', {}, { [option]: '' }, { [option]: 7 }]) {
        assert.throws(() => new Class(options), InvalidInputError);
      }
      assert.throws(() => new Class({ [`${option}s`]: 'x' }), new RegExp(`Did you mean "${option}"`));
      for (const path of ['x/y', pathToFileURL('x/y'), pathToFileURL('x/y').href]) {
        assert.deepEqual(new Class({ [option]: path }).options, { [option]: resolve('x/y') });
      }
    });

    test('only a write touches the disk, and makes files for their owner alone', async () => {
      const { folder, file, handler } = setUp(join(newFolder(), 'new', 'folder'));
      await Promise.all([handler.get(), handler.readLog(), handler.remove()]);
      assert.equal(fs.existsSync(folder), false);

      await Promise.all([handler.set('key', [1]), handler.writeLog('line')]);
      assert.deepEqual(readJson(file), wrap({ key: [1] }));
      assert.equal(fs.readFileSync(join(folder, 'a.log'), 'utf8'), 'line\n');
      for (const entry of ['.', ...fs.readdirSync(folder)])
        assert.equal(fs.statSync(join(folder, entry)).mode & 0o77, 0);
    });

    test('a file that an editor saved with a BOM and CRLF reads like any other', async () => {
      const { file, handler } = setUp();
      fs.writeFileSync(file, `\ufeff${JSON.stringify(wrap({ old: 'é' }), null, 2)}\n\n`.replaceAll('\n', '\r\n'));
      await handler.set('new', 1);
      assert.deepEqual(await handler.get(), { old: 'é', new: 1 });
    });

    test('a damaged file gives an error that names it, and is left as it is', async () => {
      const latin1 = Buffer.from(JSON.stringify(wrap({ key: 'é' })), 'latin1');
      for (const content of ['{"a": {"key": 1', '[1]', 'null', '\0\0\0', latin1]) {
        const { file, handler } = setUp();
        fs.writeFileSync(file, content);
        const namesFile = (error) => error instanceof StorageError && error.message.includes(file);
        await assert.rejects(handler.get('key'), namesFile);
        await assert.rejects(handler.set('key', 2), namesFile);
        assert.deepEqual(fs.readFileSync(file), Buffer.from(content));

        fs.writeFileSync(file, JSON.stringify(wrap({ key: 3 })));
        assert.equal(await handler.get('key'), 3);
      }
    });

    test('a write waits for the lock without blocking the event loop', async () => {
      const { folder, file, handler } = setUp();
      const lock = new FileLock(join(folder, '.taskfork.lock'));
      assert.ok(lock.tryAcquire());
      const stored = handler.set('key', 1);
      for (let turn = 0; turn < 1000; turn++) await new Promise(setImmediate);
      assert.equal(fs.existsSync(file), false);
      lock.close();
      await stored;
      assert.deepEqual(readJson(file), wrap({ key: 1 }));
    });

    test('writes made together share one rewrite, across handlers', async (t) => {
      const { folder, handler } = setUp();
      const renames = t.mock.method(fs, 'renameSync');
      await Promise.all(Array.from({ length: 100 }, (_, index) => setUp(folder).handler.set(`key${index}`, index)));
      assert.equal(renames.mock.callCount(), 1);
      assert.equal(Object.keys(await handler.get()).length, 100);
    });
  });
}

test('JsonHandler keeps what else the file holds, and a link to it stays a link', async () => {
  const [file, link] = [join(newFolder(), 'db.json'), join(newFolder(), 'link.json')];
  fs.writeFileSync(file, '{"posts": [1]}');
  fs.symlinkSync(file, link);
  await new JsonHandler({ file: link, taskId: 'a' }).set('key', 1);
  assert.deepEqual(readJson(file), { posts: [1], a: { key: 1 } });
  await assert.rejects(new JsonHandler({ file, taskId: 'posts' }).set('key', 1), StorageError);
  await assert.rejects(new JsonHandler({ file, taskId: 'posts' }).get(), StorageError);
});

test('20 processes set 50 keys each in one file while some are killed, and every acknowledged key is there', async () => {
  const folder = newFolder();
  const file = join(folder, 'db.json');
  const writers = Array.from({ length: 20 }, (_, writer) =>
    startScript(`
      const handler = new taskfork.JsonHandler({ file: ${JSON.stringify(file)}, taskId: 'task${writer % 5}' });
      for (let index = 0; index < 50; index++) {
        await handler.set('${writer}-' + index, index);
        console.log(index);
      }`),
  );
  for (const { child } of writers.slice(0, 7)) once(child.stdout, 'data').then(() => child.kill('SIGKILL'));
  const ends = await Promise.all(writers.map(({ ended }) => ended));

  const tasks = readJson(file);
  for (const [writer, { output }] of ends.entries()) {
    const acknowledged = output.trimEnd().split('\n').map(Number);
    if (writer >= 7) assert.equal(acknowledged.length, 50);
    for (const index of acknowledged) assert.equal(tasks[`task${writer % 5}`][`${writer}-${index}`], index);
  }
  await new JsonHandler({ file, taskId: 'last' }).set('key', 1);
  assert.deepEqual(fs.readdirSync(folder).sort(), ['.taskfork.lock', 'db.json']);
});
