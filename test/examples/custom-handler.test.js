import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { conformanceTests } from 'taskfork/testing';
import { whileImporting } from '../../src/work/importing.ts';
import { newFolder } from '../handlers/stores.js';
import { skipWithoutMongo, startMongod, withClient } from '../support/mongod.js';
import { ROOT, sandbox } from '../support/sandbox.js';

const example = join(ROOT, 'examples/custom-handler/main.js');
const { HybridHandler } = await whileImporting(() => import(pathToFileURL(example).href));

describe('the custom handler example', { skip: skipWithoutMongo }, () => {
  let server;
  before(async () => {
    server = await startMongod();
  });
  after(() => server.close());

  test('runs one task, with its log in a file and its values in MongoDB, and clean removes both', async (t) => {
    const box = await sandbox(t);
    const url = server.newUrl();
    const countValues = () => withClient(url, (database) => database.collection('task_values').countDocuments());
    const { code, stdout, stderr } = await box.start(process.execPath, [example, url, 'logs']).done;
    assert.equal(code, 0, stderr);

    const [, log, id] = /^(.*\n)(\w+) completed \{ primes: 78498 \}\n$/s.exec(stdout) ?? assert.fail(stdout);
    assert.match(log, /^17984 primes below 200000\n(.*\n){4}$/);
    assert.equal(box.read(`logs/${id}.log`), log);
    assert.equal(await countValues(), 8);

    // Reading and cleaning import the script too, and launch nothing.
    const output = await box.script(`
      const handler = await Task.attach('${id}');
      console.log(await handler.getPercent(), (await Task.list()).length);
      await TaskManager.getInstance().clean();`);
    assert.equal(output, '100 1');
    assert.equal(box.read(`logs/${id}.log`), '');
    assert.equal(await countValues(), 0);
  });

  const dir = newFolder();
  for (const { name, run } of conformanceTests((taskId) => new HybridHandler({ url: server.url, dir, taskId }))) {
    test(name, run);
  }
});
