import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../support/until.js';
import { untilFile } from '../support/works.js';
import { cliSandbox } from './support.js';

test('run prints the id alone and returns while the task goes on, even past a paused queue', async (t) => {
  const box = await cliSandbox(t);
  await box.manager.pause();
  const { stdout, stderr } = await box.cli(['run', '--shell', untilFile('go')]);
  assert.match(stdout, /^\w+\n$/);
  assert.equal(stderr, '');
  assert.equal(await box.statusOf(stdout.trim()), 'processing');
  assert.equal(await box.statusOf(await box.ok(['add', '--', 'true'])), 'pending');
  box.write('go');
  await box.untilStatus(stdout.trim(), 'completed');
});

test('what follows -- arrives unchanged, our own options included', async (t) => {
  const box = await cliSandbox(t);
  const words = ['a b', '$HOME', '*', '', '--json', '--help', '-V', '--', 'x\ny'];
  const id = await box.ok(['run', '--', 'printf', '[%s]', ...words]);
  await box.manager.waitForTask(id);
  assert.equal(await box.log(id), words.map((word) => `[${word}]`).join(''));
});

test('a module gets its params, and --handler says where its log and values go', async (t) => {
  const box = await cliSandbox(t);
  box.write('jobs.ts', 'export const double = (h: any, { n }: { n: number }) => { h.writeLog("hi"); return 2 * n; };');
  const start = (handler) => box.ok(['add', 'jobs.ts#double', '--params', '{"n": 21}', '--handler', handler]);
  const [inFolder, inFile] = await Promise.all([start('file:tasks'), start('json:db/all.json')]);
  await box.ok(['wait', inFolder, inFile]);
  assert.equal(JSON.parse(box.read(`tasks/${inFolder}.json`)).result, 42);
  assert.equal(box.read(`tasks/${inFolder}.log`), 'hi\n');
  assert.match(box.read('db/all.json'), new RegExp(inFile));
});

test('the flags become the task’s options', async (t) => {
  const box = await cliSandbox(t);
  const flags = '--name n --group g --priority HIGH --delay 1h30m --attempts 4 --every 5m --times 2 --unique u'.split(
    ' ',
  );
  const record = await box.json(['add', ...flags, '--', 'true']);
  const { name, group, priority, maxAttempts, repeat, runAt, createdAt } = record;
  assert.deepEqual([name, group, priority, maxAttempts, runAt - createdAt], ['n', 'g', 20, 4, 5_400_000]);
  assert.deepEqual(repeat, { every: 300_000, times: 2, done: 0 });
  assert.equal(await box.ok(['add', '--unique', 'u', '--', 'false']), record.id);
  assert.match((await box.json(['run', '--after', 'n', '--', 'true'])).waitingFor, new RegExp(record.id));

  const local = await box.ok(['add', '--json', '--at', '2090-05-17 14:30', '--', 'true'], {
    env: { TZ: 'Asia/Tokyo' },
  });
  assert.equal(JSON.parse(local).runAt, Date.parse('2090-05-17T05:30Z'));
});

test('--env, --cwd and --params reach a command', async (t) => {
  const box = await cliSandbox(t);
  const flags = ['--env', 'A=1=2', '--env', 'B=', '--cwd', 'bin', '--params', '[1]'];
  const output = await box.ok(['add', '-f', ...flags, '--shell', 'echo "$A|$B|$PWD|$TASKFORK_PARAMS"']);
  assert.equal(output.split('\n')[1], `1=2||${box.path('bin')}|[1]`);
});

test('--on-failure gets the record once the attempts have timed out', async (t) => {
  const box = await cliSandbox(t);
  const flags = ['--timeout', '100ms', '--attempts', '2', '--retry-delay', '1ms'];
  const onFailure = 'printf %s "$TASKFORK_PARAMS" > draft && mv draft record';
  const id = await box.ok(['add', ...flags, '--on-failure', onFailure, '--', 'sleep', '99']);
  const record = JSON.parse(await until(() => box.read('record')));
  assert.deepEqual([record.id, record.status, record.attempts], [id, 'failed', 2]);
});

test('bad input is refused with its remedy, and nothing is stored', async (t) => {
  const box = await cliSandbox(t);
  const cases = [
    [[], /Say what to run/],
    [['echo', 'a b'], /taskfork add -- echo 'a b'/],
    [['ls', '-l'], /go after --/],
    [['missing.js'], /There is no file .*missing\.js/],
    [['a.js', '--shell', 'true'], /only one of/],
    [['--delay', '5', '--', 'true'], /--delay must be a duration with its unit/],
    [['--at', '01/02/2090', '--', 'true'], /2090-01-02 or 2090-02-01/],
    [['--at', '2090-01-02', '--delay', '1s', '--', 'true'], /cannot be used with/],
    [['--params', '{n: 1}', '--', 'true'], /--params is not JSON/],
    [['--params', '{"id": 12345678901234567890}', '--', 'true'], /would lose digits/],
    [['--priority', 'urgent', '--', 'true'], /high, normal, low or an integer/],
    [['--env', 'A', '--', 'true'], /NAME=value/],
    [['--handler', 'tasks', '--', 'true'], /file:DIR, json:FILE/],
    [['--times', '2', '--', 'true'], /needs --every/],
  ];
  for (const [args, message] of cases) await box.fails(['add', ...args], 2, message);
  assert.deepEqual(await box.manager.listTasks(), []);
});
