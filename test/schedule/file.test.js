import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { loadSchedules, loadText } from '../../src/schedule/file/load.ts';
import { sandbox } from '../support/sandbox.js';
import { iso } from './support.js';

const load = (text) => loadText('/shop/taskfork.yaml', text, 'UTC');
/** A file whose one task has these lines from line 3 on. */
const withTask = (...lines) => `tasks:\n  job:\n${lines.map((line) => `    ${line}\n`).join('')}`;
const taskOf = (...lines) => load(withTask(...lines)).definitions[0];

test('every key reaches the task', () => {
  const { timing, spec } = taskOf(
    'handlerClass: ./jobs/report.ts#Report',
    "cronExpression: '30 2 * * *'",
    'timezone: Europe/Berlin',
    'workload: { interval: PT5M, pages: 3, data: true }',
    'missed: Skip',
    'retry: { attempts: "4", delay: 30s }',
    'timeout: 1h 30m',
    'priority: high',
    'lock: reports',
    'group: night',
    'onFailure: { shell: page-me }',
  );
  assert.deepEqual([timing.cron, timing.timezone, timing.missed], ['30 2 * * *', 'Europe/Berlin', 'skip']);
  assert.deepEqual(spec.work, { kind: 'module', file: '/shop/jobs/report.ts', export: 'Report' });
  assert.deepEqual(JSON.parse(spec.params), { interval: 'PT5M', pages: 3, data: true });
  assert.deepEqual([spec.retry.attempts, spec.retry.delay, spec.timeout], [4, 30_000, 5_400_000]);
  assert.deepEqual([spec.priority, spec.lock, spec.group, spec.context.cwd], [20, 'reports', 'night', '/shop']);
  assert.deepEqual(spec.onFailure.work, { kind: 'shell', line: 'page-me' });
});

test('text stays as it was typed, whatever YAML takes it for', () => {
  const { spec } = taskOf('command: [chmod, 0755, 1.10, True]', 'env: { VERSION: 1.10, data: 007 }');
  assert.deepEqual(spec.work.argv, ['chmod', '0755', '1.10', 'True']);
  assert.deepEqual(spec.context.env, { VERSION: '1.10', data: '007' });
  assert.equal(load('tasks: { 007: { shell: x } }').definitions[0].identifier, '007');
});

test('keys are the same if their text is, whatever YAML takes them for', () => {
  const { definitions } = load('tasks: { 1.1: { shell: x }, 1.10: { shell: y } }');
  assert.deepEqual(
    definitions.map(({ identifier }) => identifier),
    ['1.1', '1.10'],
  );
  assert.throws(() => load("tasks:\n  7: { shell: x }\n  '7': { shell: y }"), /:3: .* "7" is here twice/);
  assert.throws(() => taskOf('shell: x', "workload: { 7: a, '7': b }"), /:4: .* "7" is here twice/);
});

test('a mapping that is merged in place reads like the one around it', () => {
  const { spec } = taskOf('shell: x', '<<: { retry: { attempts: 2 }, workload: { pages: 3 } }');
  assert.deepEqual([spec.retry.attempts, spec.params], [2, '{"pages":3}']);
});

test('a BOM, CRLF, JSON and anchors read like the clean file', async (t) => {
  const box = await sandbox(t);
  const read = (text) => loadSchedules({ path: box.write('schedule', text) }).definitions;
  const clean = 'tasks:\n  a:\n    shell: |\n      x\n      y\n  b:\n    shell: "x\\ny\\n"\n    label:\n';
  for (const text of [
    `\uFEFF${clean.replaceAll('\n', '\r\n')}`,
    clean.replaceAll('\n', '\r'),
    JSON.stringify({ tasks: { a: { shell: 'x\ny\n' }, b: { shell: 'x\ny\n' } } }, null, '\t'),
    'tasks:\n  a: &shared { shell: "x\\ny\\n" }\n  b:\n    <<: *shared\n',
  ]) {
    assert.deepEqual(read(text), read(clean));
  }
  for (const empty of ['tasks:', 'tasks: {}', 'tasks: []']) assert.deepEqual(read(empty), []);
  assert.throws(() => read(Buffer.from(`\uFEFF${clean}`, 'utf16le')), /Save it as UTF-8/);
});

test('a date is in the task’s zone unless it has its own, and a last day is included', () => {
  const timing = (line) => taskOf('shell: x', 'timezone: Europe/Berlin', line).timing;
  for (const date of ['2027-02-01', "'2027-02-01'", '2027-02-01 00:00', '2027-01-31T23:00:00Z', '1 Feb 2027']) {
    assert.equal(iso(timing(`firstExecution: ${date}`).first), '2027-01-31T23:00:00Z', date);
  }
  assert.equal(iso(timing('lastExecution: 2027-07-01').last), '2027-07-01T21:59:59.999Z');
});

for (const [line, expected] of [
  ['cronExpression: * * * * *', /:4: cronExpression: .* Quote it: '\* \* \* \* \*'/],
  ['cronExpression: */5 * * * *', /:4: .* Quote it: '\*\/5 \* \* \* \*'/],
  ['cronExpression: @daily', /:4: .* Quote it: '@daily'/],
  ["cronExpression: '61 * * * *'", /:4: tasks.job.cronExpression: .*minute: 61/],
  ["cronExpression: '* * * *'", /:4: tasks.job.cronExpression: It must be five fields/],
  ["cronExpression: '0 0 30 2 *'", /:4: .* a day that exists/],
  ['cronExpression:', /:4: tasks.job.cronExpression: It must be five fields/],
  ["cron: '@daily'", /:4: tasks.job.cron: .* Did you mean "cronExpression"/],
  ['cwd: /srv', /:4: tasks.job.cwd: This key is unknown. The choices are .*"cronExpression"/],
  ['timeout: 1M', /:4: tasks.job.timeout: .* M could mean minutes or months/],
  ['retry: { delay: 1M }', /:4: tasks.job.retry.delay: .* M could mean minutes or months/],
  ['retry: { atempts: 2 }', /:4: tasks.job.retry.atempts: .* Did you mean "attempts"/],
  ['onFailure: { shel: x }', /:4: tasks.job.onFailure.shel: .* Did you mean "shell"/],
  ['retry: { attempts: 0 }', /:4: tasks.job.retry.attempts: It must be a whole number from 1 up/],
  ['timeout: 30', /:4: tasks.job.timeout: It must be a duration with its unit/],
  ['timezone: Mars/Olympus', /:4: tasks.job.timezone: It must be an IANA time zone/],
  ['firstExecution: 01/02/2027', /:4: tasks.job.firstExecution: .* could be two days/],
  ['firstExecution: 2027-02-30', /:4: .* not a day of the calendar/],
  ['firstExecution: tomorrow', /:4: .* a date with its year/],
  ['missed: all', /:4: tasks.job.missed: It must be "once" or "skip"/],
  ['command: [x]', /:3: tasks.job.shell: The task has "command" too/],
  ['env: [A=1]', /:4: tasks.job.env: It must be a mapping/],
  ['envFile: absent.env', /:4: tasks.job.envFile: .*\/shop\/absent.env/],
  ['workload: { id: 12345678901234567890 }', /:4: tasks.job.workload.id: .* Quote it/],
  ['shell: again', /:4: Map keys must be unique/],
]) {
  test(`refuses ${line}`, () => {
    assert.throws(() => taskOf('shell: x', line), { name: 'InvalidInputError', message: expected });
  });
}

for (const [text, expected] of [
  ['', /:1: It must be a mapping with the key "tasks"/],
  ['name:\u00a0shop\ntasks:', /:1: .* no-break space/],
  ['```yaml\ntasks:\n```', /:1: .* Markdown fence/],
  ['// mine\n{ "tasks": {} }', /:1: A comment/],
  ['name: shop', /:1: tasks: This key is missing/],
  ['name: shop\ntask: {}', /:2: task: .* Did you mean "tasks"/],
  ['tasks:\n  - shell: x', /:1: tasks: .* Remove the dashes/],
  ['tasks:\n  constructor: { shell: x }', /:2: .* reserved/],
  [withTask('label: x'), /:2: tasks.job: It must have one of handlerClass/],
  [withTask('command: ls -l'), /:3: tasks.job.command: It must be a list/],
  ['queue: redis://me:secret@host\ntasks:', /:1: queue: .*me:\*\*\*@host/],
]) {
  test(`refuses the file ${JSON.stringify(text)}`, () => assert.throws(() => load(text), expected));
}

test('the JSON Schema has the keys that a file takes, and no others', () => {
  const schema = JSON.parse(readFileSync(new URL(import.meta.resolve('taskfork/schema.json')), 'utf8'));
  const task = schema.properties.tasks.anyOf[0].additionalProperties;
  assert.deepEqual([schema.required, task.additionalProperties], [['tasks'], false]);
  assert.deepEqual(task.properties.missed.anyOf[0].enum, ['once', 'skip']);
  assert.match(task.properties.cronExpression.description, /Five fields/);
});
