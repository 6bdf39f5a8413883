import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, rmdirSync } from 'node:fs';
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
  // A folder in its target's place fails one file, until the bar has shown that.
  mkdirSync(box.path('out/file-9.txt.br'), { recursive: true });

  const terminal = startOnTerminal(box, [process.execPath, `${ROOT}/examples/convert-folder/main.js`, 'in', 'out']);
  await until(() => /█+░+ +\d+% +\d\/10.*1 retrying/s.test(stripVTControlCharacters(terminal.screen)));
  rmdirSync(box.path('out/file-9.txt.br'));
  const { code, screen } = await terminal.done;
  assert.equal(code, 0, screen);
  assert.match(stripVTControlCharacters(screen), /█{24} 100% +10\/10/);

  assert.equal(readdirSync(box.path('out')).length, names.length);
  for (const name of names) {
    assert.equal(brotliDecompressSync(readFileSync(box.path(`out/${name}.br`))).toString(), name.repeat(5000));
  }
  const records = await box.manager.listTasks();
  assert.ok(records.find(({ name }) => name === 'file-9.txt').attempts > 1);
  assert.equal((await box.manager.getGroups())[0].concurrency, 4);
  const attempts = records.flatMap(({ history }) => history);
  const runningAt = (time) => attempts.filter(({ startedAt, endedAt }) => startedAt <= time && time < endedAt).length;
  assert.ok(attempts.every(({ startedAt }) => runningAt(startedAt) <= 4));
});
