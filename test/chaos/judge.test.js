import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compileDossiers } from './dossiers.js';
import { judge } from './judge.js';

const KILLED = { pid: 7, signal: 'SIGKILL', error: { name: 'SignalError' } };
const RAN = 'a id-a acknowledged, a 7.1 start, a 7.1 end';

/** The rules that task `a` breaks, alone or with `b`. By default, each has one attempt and is stored as completed. */
function brokenRules(story, { task, record, unit, log = '', kills = [], keys = ['a'], stored = keys } = {}) {
  const tasks = keys.map((key) => ({ key, kind: 'module', attempts: 1, ...task }));
  const evidence = story.split(', ').map((line, at) => {
    const [key, attempt, event] = line.split(' ');
    return { key, attempt, event, at };
  });
  const completed = { status: 'completed', attempts: 1, work: { kind: 'module' }, history: [] };
  const records = stored.map((name) => ({ id: `id-${name}`, name, result: name, ...completed, ...record }));
  const dossiers = compileDossiers([{ call: 'batch', tasks, ...unit }], evidence, records);
  for (const { name, status } of records) Object.assign(dossiers.get(name), { log, handlerStatus: status });
  return judge(dossiers, kills).map(({ rule }) => rule);
}

const retried = { task: { attempts: 2 }, record: { attempts: 2 } };
const lostToKill = { record: { status: 'failed', history: [KILLED] } };
const BOTH_AT_ONCE = 'a 7.1 start, b 8.1 start, a 7.1 end, b 8.1 end';

test('a completion, a retry after a death, a killed task and a cancel break no rule', () => {
  assert.deepEqual(brokenRules(RAN), []);
  assert.deepEqual(brokenRules('a 7.1 start, a 8.1 start, a 8.1 end', retried), []);
  assert.deepEqual(brokenRules('a 7.1 start', { ...lostToKill, kills: [{ pid: 7 }] }), []);
  assert.deepEqual(brokenRules('a - cancelling, a 7.1 start, a - cancelled', { record: { status: 'cancelled' } }), []);
});

for (const [rule, story, facts] of [
  ['was acknowledged and then lost', 'a id-a acknowledged', { stored: [] }],
  ['was stored without the rest of its submission', RAN, { keys: ['a', 'b'], stored: ['a'] }],
  ['was left unfinished', RAN, { record: { status: 'processing' } }],
  ['counts as completed, but no attempt got to its end', 'a 7.1 start'],
  ['ran more often than its attempts allow', `${RAN}, a 8.1 start`, { record: { attempts: 2 } }],
  ['failed with attempts left', 'a 7.1 start', { task: { attempts: 2 }, record: { status: 'failed' } }],
  ['had two attempts at once', 'a 7.1 start, a 8.1 start, a 7.1 end', retried],
  ['held one lock at once', BOTH_AT_ONCE, { keys: ['a', 'b'], task: { lock: 'key' } }],
  ["ran at once beyond their group's limit", BOTH_AT_ONCE, { keys: ['a', 'b'], task: { group: 'narrow' } }],
  ['started before the task that it runs after had ended', BOTH_AT_ONCE, { keys: ['a', 'b'], unit: { call: 'chain' } }],
  ['was cancelled for no reason', RAN, { record: { status: 'cancelled' } }],
  [
    'ran on after its cancel had returned',
    `a - cancelling, a - cancelled, ${RAN}`,
    { record: { status: 'cancelled' } },
  ],
  ['lost an attempt that no kill accounts for', 'a 7.1 start', lostToKill],
  ["has another task's line in its log", RAN, { log: 'chaos b 8.1 0\n' }],
  ['has a line missing from its log, or there twice', 'a 7.1 start, a 7.1 step, a 7.1 end'],
]) {
  test(`the judge sees: ${rule}`, () => assert.deepEqual(brokenRules(story, facts), [rule]));
}
