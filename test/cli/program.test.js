import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { COMMANDS } from '../../src/cli/catalog.ts';
import { ROOT } from '../support/sandbox.js';
import { cliSandbox } from './support.js';

test('--version prints the version, and makes no home', async (t) => {
  const box = await cliSandbox(t);
  assert.equal(await box.ok(['--version']), JSON.parse(readFileSync(`${ROOT}/package.json`)).version);
  assert.equal(existsSync(box.home), false);
});

test('every command is in the help, has help with examples, and has its options in the manual', async (t) => {
  const box = await cliSandbox(t);
  const overview = await box.ok(['--help']);
  const manual = readFileSync(`${ROOT}/docs/cli.md`, 'utf8');
  for (const name of Object.keys(COMMANDS)) {
    assert.match(overview, new RegExp(`^  ${name} `, 'm'));
    const help = await box.ok(['help', name]);
    assert.match(help, new RegExp(`^Usage: taskfork ${name} .*Examples:.*taskfork ${name}`, 's'));
    if (name === 'serve' || name === 'schedule') continue;
    for (const [, flag] of help.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm))
      assert.ok(manual.includes(flag), `${name} ${flag}`);
  }
});

test('wrong usage exits 2 with the remedy', async (t) => {
  const box = await cliSandbox(t);
  await box.fails(['lst'], 2, /Did you mean list/);
  await box.fails(['list', '--limt', '3'], 2, /Did you mean --limit/);
  await box.fails(['status'], 2, /missing required argument 'id'/);
  await box.fails(['wait'], 2, /their ids, --group or --all/);
  await box.fails(['list', '--status', 'done'], 2, /one of pending, processing/);
});

test('--home selects the queue, before the command or after it', async (t) => {
  const box = await cliSandbox(t);
  const id = await box.finishShell('true');
  const env = { TASKFORK_HOME: box.path('elsewhere') };
  assert.equal(await box.ok(['list'], { env }), '');
  assert.match(await box.ok(['--home', box.home], { env }), new RegExp(id));
  assert.match(await box.ok(['list', '--home', box.home], { env }), new RegExp(id));
});

test('a password in a refused URL stays out of the message', async (t) => {
  const box = await cliSandbox(t);
  for (const flag of ['--queue', '--queu', '--handler']) {
    const message = await box.fails(['add', `${flag}=redis://ann:hunter2@127.0.0.1`, '--', 'true'], 2, /error/);
    assert.doesNotMatch(message, /hunter2/);
  }
});

test('a task is found by its id, the start of it, or its name', async (t) => {
  const box = await cliSandbox(t);
  const later = { delay: 3_600_000, name: 'build' };
  const older = await box.queueShell('true', later);
  const here = await box.queueShell('true', { ...later, cwd: box.path('bin') });
  const there = await box.queueShell('true', { ...later, from: box.path('bin'), cwd: box.dir });
  const found = async (reference, cwd = box.dir) =>
    JSON.parse(await box.ok(['status', reference, '--json'], { cwd })).id;

  assert.equal(await found(older.slice(0, 7)), older);
  assert.equal(await found('build'), here);
  assert.equal(await found('build', '/'), there);
  const namesake = await box.queueShell('true', { ...later, name: older.slice(0, 3) });
  assert.equal(await found(older.slice(0, 3)), namesake);

  const [twin] = (
    await box.ok(['add', '--delay', '1h', '--from', '-'], { input: '{"shell":"a"}\n{"shell":"b"}' })
  ).split('\n');
  await box.fails(['status', twin.slice(0, 6)], 1, new RegExp(`Several ids start with .*${twin}`));
  await box.fails(['status', 'nothing'], 1, /No task has the id or name "nothing"/);
  await box.fails(['status', ''], 2, /The id is empty/);
});

test('in a deleted directory, what needs it says so and the rest works', async (t) => {
  const box = await cliSandbox(t);
  const fromDeleted = (line) =>
    box.start('sh', ['-c', `mkdir gone && cd gone && rmdir ../gone && taskfork ${line}`]).done;
  for (const line of ['run -- true', 'add ./job.js', 'list --home here']) {
    const { code, stderr } = await fromDeleted(line);
    assert.match(stderr, /error: The current directory has been deleted\. Change to one that exists/, line);
    assert.equal(code, 1);
  }
  const id = await box.queueShell('true', { name: 'later', delay: 3_600_000 });
  assert.equal(JSON.parse((await fromDeleted('status later --json')).stdout).id, id);
});
