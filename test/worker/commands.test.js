import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { test } from 'node:test';
import { Task } from 'taskfork';
import { kill } from '../support/processes.js';
import { sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { forked, queued } from '../support/works.js';

test('commands', async (t) => {
  const box = await sandbox(t);

  await t.test('get their arguments unchanged', async () => {
    const args = ['two words', `"double" 'single'`, '$HOME', '*', 'line\nbreak', '', '-n', '\\', '`id`', '🙂'];
    for (const submit of [queued, forked]) {
      const { id } = await submit(box, Task.command(['printf', '%s\\0', ...args]));
      assert.deepEqual((await box.log(id)).split('\0'), [...args, '']);
    }
  });

  await t.test('end with their exit code or signal', async () => {
    const endings = [
      ['true', ['completed', 0, null]],
      ['exit 3', ['failed', 3, null]],
      ['false | gzip > /dev/null', ['failed', 1, null]],
      ['kill -9 $$', ['failed', null, 'SIGKILL']],
    ];
    for (const [line, expected] of endings) {
      const { status, exitCode, signal } = await queued(box, Task.shell(line));
      assert.deepEqual([status, exitCode, signal], expected, line);
    }
  });

  await t.test('that cannot start fail with their name and the cause', async () => {
    const starts = [
      ['no-such-program', /not found/],
      [box.write('plain.txt'), /executable/],
      [box.dir, /executable/],
      [box.path('plain.txt/inside'), /ENOTDIR/],
    ];
    for (const [program, cause] of starts) {
      const { status, error } = await queued(box, Task.command([program]));
      assert.equal(status, 'failed');
      assert.ok(error.message.includes(program), error.message);
      assert.match(error.message, cause);
    }
  });

  await t.test('that are scripts with a bad first line fail with their interpreter and the cause', async () => {
    const scripts = [
      ['lost', '#! /no/venv/python -u\n', /its interpreter "\/no\/venv\/python" was not found/],
      ['crlf', '#!/bin/sh\r\necho hi\r\n', /CRLF line endings.*"\/bin\/sh\\r".*dos2unix/],
      ['nested', `#!${box.path('lost')}\n`, /it exists, but an interpreter or loader/],
    ];
    const options = { cwd: box.dir, env: { PATH: box.dir } };
    for (const [name, text, cause] of scripts) {
      chmodSync(box.write(name, text), 0o755);
      for (const program of [name, `./${name}`]) {
        assert.match((await queued(box, Task.command([program]), undefined, options)).error.message, cause);
      }
    }
  });

  await t.test('have their id, directory, variables and an empty stdin, and one log for both streams', async () => {
    const line = 'echo $TASKFORK_TASK_ID; pwd >&2; cat; echo $ADDED >&2; echo $$';
    const { id, pid } = await queued(box, Task.shell(line), undefined, { cwd: box.dir, env: { ADDED: 'yes' } });
    assert.equal(await box.log(id), `${id}\n${box.dir}\nyes\n${pid}\n`);
  });

  await t.test('keep their log when they open /dev/stdout or /dev/stderr', async () => {
    const line = 'echo one; echo two >/dev/stderr; echo three >/dev/stdout; echo four | tee /dev/stderr >/dev/null';
    for (const submit of [queued, queued, forked]) {
      assert.equal(await box.log((await submit(box, Task.shell(line))).id), 'one\ntwo\nthree\nfour\n');
    }
  });

  await t.test('keep their log when a script that they run opens /dev/stderr', async () => {
    const script = (name, text) => chmodSync(box.write(name, text), 0o755);
    const body = 'echo one; echo two >/dev/stderr; echo three\n';
    script('my bin/backup', `#!/bin/sh\n${body}`);
    script('outer', '#!/bin/sh\n./outer.d/inner\n');
    script('outer.d/inner', '#!/bin/sh\nHERE=$(dirname "$0")\n. "$HERE/lib/log.sh" # as ./outer would\n');
    box.write('outer.d/lib/log.sh', body);
    const works = [
      Task.command([box.path('my bin/backup')]),
      Task.command(['backup']),
      Task.command(['sh', 'my bin/backup']),
      Task.command(['sh', 'outer.d/lib/log.sh']),
      Task.command(['./outer']),
      Task.command(['nice', 'backup']),
      Task.shell('true && X=1 backup --all'),
      Task.shell('"./my bin/backup"'),
      Task.shell('cd outer.d && ./inner'),
      Task.shell('~/outer'),
      Task.shell('true && ./outer'),
    ];
    const options = { cwd: box.dir, env: { HOME: box.dir, PATH: `${box.path('my bin')}:${process.env.PATH}` } };
    for (const work of works) {
      const { id } = await queued(box, work, undefined, options);
      assert.equal(await box.log(id), 'one\ntwo\nthree\n', JSON.stringify(work));
    }
  });

  await t.test('start although an argument is a named pipe, or too long for a path', async () => {
    execFileSync('mkfifo', [box.path('pipe.sh')]);
    const work = Task.command(['true', 'pipe.sh', 'a/'.repeat(10_000)]);
    assert.equal((await queued(box, work, undefined, { cwd: box.dir })).status, 'completed');
  });

  await t.test('have all their output stored at their end, also with a process left in the background', async () => {
    const expected = `${Array.from({ length: 100_000 }, (_, index) => index + 1).join('\n')}\n`;
    for (const line of ['sleep 99 & seq 100000', 'seq 100000 >/dev/stdout', 'sleep 99 & seq 100000 >/dev/stdout']) {
      assert.equal(await box.log((await queued(box, Task.shell(line))).id), expected);
    }
  });

  await t.test('lose nothing that Node prints just before it exits', async () => {
    const source = "console.log('x'.repeat(1_000_000)); process.exit(0)";
    const argv = [process.execPath, '-e', source];
    const wrapper = box.write('wrapper.sh', '# Not to /dev/stderr.\n"$@"');
    const script = box.write('tool.js', `#!/usr/bin/env node\nconst unused = '/dev/stdout'; ${source}`);
    for (const command of [argv, ['sh', wrapper, ...argv], [process.execPath, script]]) {
      const { id } = await queued(box, Task.command(command));
      assert.equal((await box.log(id)).length, 1_000_001);
    }
  });

  await t.test('may leave a process that prints on, into their own log, when the worker is gone', async () => {
    const line = '(until [ -e go ]; do sleep 0.01; done; echo late >/dev/stderr) & echo $PPID';
    for (const submit of [queued, forked]) {
      rmSync(box.path('go'), { force: true });
      const { id } = await submit(box, Task.shell(line), undefined, { cwd: box.dir });
      const next = await submit(box, Task.shell('echo next'));
      const worker = Number(await box.log(id));
      const isRunning = () => box.processes('taskfork:worker').some(({ pid }) => pid === worker);
      if (isRunning()) kill(worker);
      await until(() => !isRunning());
      box.write('go');
      await box.untilLog(id, 'late');
      assert.equal(await box.log(next.id), 'next\n');
    }
  });

  await t.test('are refused at submission if they are malformed', () => {
    assert.throws(() => Task.command('ls -l'), /Task\.shell takes one line/);
    assert.throws(() => Task.command([]), /an array of the program/);
    assert.throws(() => Task.command(['sleep', 1]), /Item 1 of the command must be a string/);
    assert.throws(() => Task.shell(' '), /not blank/);
  });
});

test('commands share a worker, and are killed and failed when it dies', async (t) => {
  const box = await sandbox(t);
  await box.manager.setConcurrency(3);
  const ids = await Promise.all([1, 2, 3].map(() => box.manager.enqueue(Task.command(['sleep', '99']))));
  await until(() => box.processes('sleep 99').length === 3);
  for (const { pid } of box.processes('taskfork:worker')) kill(pid);
  for (const id of ids) assert.match((await box.manager.waitForTask(id)).error.message, /worker .*was killed/);
  assert.deepEqual(box.processes('sleep 99'), []);
  assert.equal((await queued(box, Task.command(['true']))).status, 'completed');
});
