import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync } from 'node:fs';
import { test } from 'node:test';
import { stripVTControlCharacters } from 'node:util';
import { brotliDecompressSync } from 'node:zlib';
import { ROOT, sandbox } from '../support/sandbox.js';
import { startOnTerminal } from '../support/terminal.js';
import { until } from '../support/until.js';

test('it converts every file, at most four at a time and with retries, under a progress bar', async (t) => {
  const box = await sandbox(t);
  const names = Array.from({ length: 10 }, (_, index) => `file-${index}.txt`);
  for (const name of names) box.write(`in/${name}`, name.repeat(5000));
  const [source, target] = ['in/file-9.txt', 'out/file-9.txt.br'].map((name) => box.path(name));
  // A folder in its target's place fails one file, until the bar has shown that.
  mkdirSync(target, { recursive: true });

  await box.manager.pause();
  const terminal = startOnTerminal(box, [process.execPath, `${ROOT}/examples/convert-folder/main.js`, 'in', 'out']);
  const shows = (pattern) => until(() => pattern.test(stripVTControlCharacters(terminal.screen)));
  await shows(/10 pending/);
  // A pipe in its source's place holds its first attempt until the queue is paused again, which holds the retry.
  renameSync(source, box.path('aside'));
  execFileSync('mkfifo', [source]);
  await box.manager.resume();
  const [{ id }] = await box.manager.listTasks({ name: 'file-9.txt' });
  await box.untilStatus(id, 'processing');
  await shows(/9 completed/);
  await box.manager.pause();
  box.start('sh', ['-c', ': > in/file-9.txt']);
  await shows(/█+░+ +\d+% +9\/10.*1 retrying/s);

  renameSync(box.path('aside'), source);
  rmdirSync(target);
  await box.manager.resume();
  const { code, screen } = await terminal.done;
  assert.equal(code, 0, screen);
  assert.match(stripVTControlCharacters(screen), /█{24} 100% +10\/10/);

  assert.equal(readdirSync(box.path('out')).length, names.length);
  for (const name of names) {
    assert.equal(brotliDecompressSync(readFileSync(box.path(`out/${name}.br`))).toString(), name.repeat(5000));
  }
  const records = await box.manager.listTasks();
  assert.equal(records.find((record) => record.id === id).attempts, 2);
  assert.equal((await box.manager.getGroups())[0].concurrency, 4);
  const attempts = records.flatMap(({ history }) => history);
  const runningAt = (time) => attempts.filter(({ startedAt, endedAt }) => startedAt <= time && time < endedAt).length;
  assert.ok(attempts.every(({ startedAt }) => runningAt(startedAt) <= 4));
});
