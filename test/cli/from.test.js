import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cliSandbox } from './support.js';

const GOOD = '{"shell": "true"}';

test('each line is a task, with the flags as its defaults', async (t) => {
  const box = await cliSandbox(t);
  box.write('job.js', 'export default (handler, params) => params;');
  const lines = [
    { module: 'job.js', params: { n: 1 }, priority: 'high' },
    { command: ['printenv', 'A', 'B'], env: { B: 'own' }, group: 'other', attempts: 5 },
    { shell: 'echo $B', retry: { delay: 1 }, timeout: '1h' },
    { params: 'for the default module' },
  ];
  box.write('tasks.jsonl', lines.map((line) => JSON.stringify(line)).join('\n'));
  const flags = '--group g --attempts 2 --env A=flag --env B=flag job.js'.split(' ');
  const ids = (await box.ok(['add', '--from', 'tasks.jsonl', ...flags])).split('\n');

  const records = await Promise.all(ids.map((id) => box.manager.waitForTask(id)));
  assert.deepEqual(
    records.map(({ group, priority, maxAttempts, result }) => [group, priority, maxAttempts, result]),
    [
      ['g', 20, 2, { n: 1 }],
      ['other', 10, 5, null],
      ['g', 10, 2, null],
      ['g', 10, 2, 'for the default module'],
    ],
  );
  assert.deepEqual([await box.log(ids[1]), await box.log(ids[2])], ['flag\nown\n', 'flag\n']);
});

test('a BOM, any line ending and blank lines read like a clean file', async (t) => {
  const box = await cliSandbox(t);
  for (const end of ['\r\n', '\r']) {
    const input = ['\ufeff{"shell": "é"}', '', ' \t', '{"shell": "b"} ', ''].join(end);
    const records = JSON.parse(await box.ok(['add', '--json', '--delay', '1h', '--from', '-'], { input }));
    assert.deepEqual(
      records.map(({ work }) => work.shell),
      ['é', 'b'],
    );
  }
  assert.equal(await box.ok(['add', '--from', '-'], { input: '\n' }), '');
});

test('a bad line is named by its number, and nothing is stored', async (t) => {
  const box = await cliSandbox(t);
  const cases = {
    '{"shell": "true",}': 'is not JSON',
    '["true"]': 'must be an object',
    '{"name": "x"}': 'exactly one of',
    '{"shell": "a", "command": ["a"]}': 'exactly one of',
    '{"command": "ls -l"}': 'must be an array',
    '{"shell": "a", "priorty": 1}': 'Did you mean "priority"',
    '{"shell": "a", "delay": "5"}': 'with its unit',
    '{"shell": "a", "timeout": -1}': 'milliseconds',
    '{"module": "missing.js"}': 'There is no file',
    '{"shell": "a", "after": ["nobody"]}': 'which no task has',
  };
  for (const [line, cause] of Object.entries(cases)) {
    const message = new RegExp(`Line 3 of the input: .*${cause}.*Nothing was added`);
    await box.fails(['add', '--from', '-'], 2, message, { input: `${GOOD}\n\n${line}\n${GOOD}\n` });
  }
  await box.fails(['add', '--from', 'missing.jsonl'], 2, /missing\.jsonl can't be read/);
  await box.fails(['add', '--from', '-'], 2, /UTF-8/, { input: Buffer.from('{"shell": "é"}', 'latin1') });
  assert.deepEqual(await box.manager.listTasks(), []);
});
