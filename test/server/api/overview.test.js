import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Scheduler, Task } from 'taskfork';
import { serve } from 'taskfork/server';
import { served, storeWaiting } from './support.js';

const sum = ({ buckets }, outcome) => buckets.reduce((total, bucket) => total + bucket[outcome], 0);

async function finishedAccordingTo(server) {
  return (await fetch(`${server.url}/api/finished?span=5m&token=${server.adminSecret}`)).json();
}

test('finished tasks count once, whether they ended before the server started or after', async (t) => {
  const { box, manager, server } = await served(t);
  const run = async (program) => manager.waitForTask(await manager.enqueue(Task.command([program])));
  await Promise.all([run('true'), run('true'), run('false')]);
  const later = await serve({ home: box.home, listen: '127.0.0.1:0' });
  try {
    await run('true');
    await manager.cancelTask((await storeWaiting(manager, 1))[0]);
    for (const finished of await Promise.all([server, later].map(finishedAccordingTo))) {
      assert.deepEqual([sum(finished, 'completed'), sum(finished, 'failed'), sum(finished, 'cancelled')], [3, 1, 1]);
      assert.deepEqual([finished.step, finished.buckets.length, finished.countedSince], [5000, 60, null]);
    }
  } finally {
    await later.close();
  }
});

test('a history too long to count is counted in part, and says so', async (t) => {
  const { box, manager, server } = await served(t);
  await storeWaiting(manager, 10_200, { group: 'many' });
  await manager.cancelGroup('many');
  const later = await serve({ home: box.home, listen: '127.0.0.1:0' });
  const partly = await finishedAccordingTo(later).finally(later.close);

  assert.equal(sum(partly, 'cancelled'), 10_000);
  assert.equal(partly.countedSince, (await manager.listTasks({ limit: 1 }))[0].completedAt);
  assert.equal(sum(await finishedAccordingTo(server), 'cancelled'), 10_200);
});

test('the timeline has each attempt', async (t) => {
  const { box, manager, get } = await served(t);
  const failing = await manager.enqueue(Task.command(['false']), null, { retry: { attempts: 2, delay: 0 } });
  const { history } = await manager.waitForTask(failing);
  const running = await manager.enqueue(Task.command(['sleep', '600']));
  const { startedAt } = await box.untilStatus(running, 'processing');
  await storeWaiting(manager, 1);

  const { runs, isCut, from, to } = await get('/api/timeline');
  assert.deepEqual(
    runs.map((run) => [run.id, run.status, run.startedAt, run.endedAt]),
    [
      ...history.map((run) => [failing, 'failed', run.startedAt, run.endedAt]),
      [running, 'processing', startedAt, null],
    ],
  );
  assert.deepEqual([isCut, to - from], [false, 3_600_000]);
});

test('counts, groups and schedules', async (t) => {
  const { manager, get } = await served(t);
  for (const group of ['c', 'a', 'b']) await manager.setConcurrency(2, group);
  await storeWaiting(manager, 2, { group: 'b' });
  const tasks = { yearly: { cronExpression: '@yearly', command: ['true'] } };
  await new Scheduler({ name: 'shop', tasks }, { manager }).start();

  assert.deepEqual(await get('/api/metrics'), await manager.getMetrics());
  assert.deepEqual(await get('/api/groups'), await manager.getGroups());
  assert.deepEqual(await get('/api/groups?after=a&limit=1'), [(await manager.getGroups())[1]]);
  const [schedule] = await get('/api/schedules');
  assert.equal(schedule.identifier, 'yearly');
  assert.ok(schedule.nextRun > Date.now());
});

test('Prometheus gets the counts, with users’ text escaped and unused groups left out', async (t) => {
  const { manager, call } = await served(t);
  await storeWaiting(manager, 2, { group: 'a"} 1\nb\\' });
  await manager.cancelTask((await storeWaiting(manager, 1, { group: 'done' }))[0]);
  const response = await call('/metrics');
  const lines = (await response.text()).trimEnd().split('\n');

  assert.match(response.headers.get('content-type'), /^text\/plain; version=0\.0\.4/);
  for (const line of [
    'taskfork_tasks{status="pending"} 2',
    'taskfork_tasks_finished_total{status="cancelled"} 1',
    '# TYPE taskfork_tasks_submitted_total counter',
    String.raw`taskfork_group_tasks{group="a\"} 1\nb\\",status="pending"} 2`,
  ]) {
    assert.ok(lines.includes(line), line);
  }
  for (const line of lines) assert.match(line, /^# (HELP|TYPE) \w+ .+|^\w+(\{(\w+="([^"\\]|\\.)*",?)+\})? [\d.]+$/);
  assert.ok(!lines.some((line) => line.includes('"done"')));
});

test('the page and its licences need no secret, and come with a strict policy', async (t) => {
  const { server } = await served(t);
  const policy = (await fetch(server.url)).headers.get('content-security-policy');
  assert.match(policy, /^default-src 'none'; script-src 'self';/);
  assert.doesNotMatch(policy, /unsafe|\*|http/);
  const licences = await (await fetch(`${server.url}/dashboard/licenses.txt`)).text();
  for (const name of ['preact', 'uplot', 'anser', 'inter']) assert.match(licences, new RegExp(`${name} \\d`));
});
