import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { ROOT, sandbox } from '../support/sandbox.js';

const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const runExample = (box, ...args) =>
  box.start(process.execPath, [`${ROOT}/examples/hash-folder/main.js`, ...args]).done;

test('one process detaches the job, and another follows its log and progress to the result', async (t) => {
  const box = await sandbox(t);
  box.write('input/a.txt', 'one');
  box.write('input/deep/b c.txt', 'three');
  const { code, stdout, stderr } = await runExample(box, box.path('input'));
  assert.equal(code, 0, stderr);

  const list = [`${sha256('one')}  a.txt\n`, `${sha256('three')}  deep/b c.txt\n`];
  for (const line of list) assert.ok(stdout.includes(line));
  assert.ok(
    stdout.endsWith(
      `-- 100% done\nHashed 2 files, 8 bytes in all. The hash of that list is ${sha256(list.join(''))}.\n`,
    ),
  );
});

test('with no folder it hashes the sources', async (t) => {
  const { stdout } = await runExample(await sandbox(t));
  assert.match(stdout, /^\w{64} {2}index\.ts$/m);
});

test('a folder that is not there fails the task, with its name', async (t) => {
  const box = await sandbox(t);
  const { code, stderr } = await runExample(box, box.path('missing'));
  assert.equal(code, 1);
  assert.match(stderr, /ended as failed: .*missing/);
});
