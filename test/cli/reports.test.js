import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stripVTControlCharacters } from 'node:util';
import { widthOf } from '../../src/cli/output/text.ts';
import { until } from '../support/until.js';
import { untilFile } from '../support/works.js';
import { cliSandbox } from './support.js';

const HOUR = 3_600_000;

test('list shows what each task runs and how far it is, filters, and says when it is cut short', async (t) => {
  const box = await cliSandbox(t);
  box.write(
    'job.js',
    'export default async (h) => { await h.setPercent(40); await new Promise(() => setInterval(() => {}, 999)); };',
  );
  const failed = await box.finishShell('exit 3', { group: 'g' });
  const running = await box.ok(['run', 'job.js']);
  await until(async () => (await box.manager.getTaskStatus(running)).percent === 40);

  const [heading, first, second] = (await box.ok([])).split('\n');
  assert.match(heading, /^ID +NAME +STATUS +PROGRESS/);
  assert.match(first, new RegExp(`^${running} +job +processing +████░░░░░░ +40% .*\\./job\\.js$`));
  assert.match(second, new RegExp(`^${failed} +exit 3 +failed `));

  const ids = async (...args) => (await box.json(['list', ...args])).map(({ id }) => id);
  assert.deepEqual(await ids('--status', '~Failed'), [running]);
  assert.deepEqual(await ids('--group', 'g'), [failed]);
  assert.deepEqual(await ids('--name', 'job'), [running]);
  assert.deepEqual(await ids('--before', 'job', '--limit', 'all'), [failed]);
  assert.match((await box.cli(['list', '--limit', '1'])).stderr, /Cut short at the newest 1 task/);
  assert.equal((await box.cli(['list', '--limit', '2'])).stderr, '');
});

test('on a terminal a table fits and has colours, unless NO_COLOR is set', async (t) => {
  const box = await cliSandbox(t);
  await box.queueShell(`echo ${'long '.repeat(40)}`, { name: '写真'.repeat(30), group: 'g'.repeat(50), delay: HOUR });
  const { screen } = await box.onTerminal(['list'], { columns: 80 }).done;
  assert.ok(screen.includes('\x1b[33mpending'));
  for (const line of stripVTControlCharacters(screen).split('\r\n')) assert.ok(widthOf(line) <= 80, line);
  assert.ok(!(await box.onTerminal(['list'], { env: { NO_COLOR: '1' } }).done).screen.includes('\x1b'));
});

test('list --watch follows changes, as a table and as JSON lines', async (t) => {
  const box = await cliSandbox(t);
  const terminal = box.onTerminal(['list', '--watch']);
  const piped = box.startCli(['list', '--watch', '--json', '--status', 'completed']);
  await until(() => terminal.screen.includes('No tasks yet'));
  await until(async () => (await box.finishShell('true')) && piped.output.stdout.endsWith('\n'));
  await until(() => terminal.screen.includes('completed'));
  assert.equal(JSON.parse(piped.output.stdout.split('\n')[0]).status, 'completed');
  terminal.type('\x03');
  assert.notEqual((await terminal.done).code, 0);
});

test('status shows the record, each attempt and the end of the log', async (t) => {
  const box = await cliSandbox(t);
  const id = await box.finishShell('seq 100; exit 3', { retry: { attempts: 2, delay: 1 } });
  const text = await box.ok(['status', id]);
  assert.match(text, /^Status +failed$/m);
  assert.equal(text.match(/pid \d+ on .*code 3/g).length, 2);
  assert.ok(text.endsWith('End of the log\n91\n92\n93\n94\n95\n96\n97\n98\n99\n100'));
  assert.deepEqual(await box.json(['status', id]), await box.manager.getTaskStatus(id));
});

test('terminal escapes in names, groups, errors and logs are shown as text', async (t) => {
  const box = await cliSandbox(t);
  const hostile = '\x1b]0;title\x07\x1b[2J\x9b1m\u202e\r';
  const job = box.write('job.js', 'export default (h, text) => { console.log(text + "."); throw new Error(text); };');
  const id = await box.manager.enqueue(job, hostile, { name: hostile, group: hostile });
  await box.manager.waitForTask(id);
  const calls = [
    ['list'],
    ['list', '--json'],
    ['status', id],
    ['get', id],
    ['wait', id],
    ['cancel', id],
    ['metrics'],
    ['pause', '--group', hostile],
    ['status', `x${hostile}`],
    ['clean', '-v'],
  ];
  for (const args of calls) {
    const { stdout, stderr } = await box.cli(args);
    assert.doesNotMatch((stdout + stderr).replaceAll('\n', ''), /[\p{Cc}\u202e]/u, args[0]);
    assert.match(stdout + stderr, /\\(x1b|u001b)\]0;title/, args[0]);
  }
});

test('get prints all values or one, and fails for a key that is not there', async (t) => {
  const box = await cliSandbox(t);
  const id = await box.queueShell(untilFile('go'));
  await (await box.manager.attach(id)).setValues({ rows: [1, 2], nothing: null });
  assert.deepEqual(JSON.parse(await box.ok(['get', id])).rows, [1, 2]);
  assert.deepEqual(JSON.parse(await box.ok(['get', id, 'rows'])), [1, 2]);
  assert.equal(await box.ok(['get', id, 'nothing']), 'null');
  await box.fails(['get', id, 'cols'], 1, /has no value "cols"/);
});

test('metrics counts the queue and each group', async (t) => {
  const box = await cliSandbox(t);
  await Promise.all([box.finishShell('true', { group: 'g' }), box.finishShell('false')]);
  const text = await box.ok(['metrics']);
  assert.match(text, /^Submitted +2\nCompleted +1\nFailed +1$/m);
  assert.match(text, /^g +shared +0 +0 +0 +1 +0 +0$/m);
  assert.deepEqual(await box.json(['metrics']), await box.manager.getMetrics());
});
