// Filling a home with tasks or a log, and timing everyday calls on it.
import assert from 'node:assert/strict';
import { Task, TaskManager } from '../../dist/index.js';
import { until } from '../../test/support/until.js';
import { median, sample, timeOf, times } from '../lib/figures.js';
import { completionOf, EMPTY, submit } from './taskfork.js';

const manager = TaskManager.getInstance();
const DAY_MS = 86_400_000;
const KIB = 1024;
/** Keeps the submitter's own memory small while it fills a home. */
const FILLED_AT_ONCE = 50_000;
const OBSTACLES = [{ delay: DAY_MS }, { lock: 'held' }, { group: 'full' }];

/**
 * Half the tasks are run. The others are first in line, and blocked by a delay, a lock or a full group.
 * Gives some ids from all over the finished half.
 */
export async function fill({ count, samples }) {
  await manager.setConcurrency(1, 'full');
  const obstacle = await Task.execute(Task.command(['sleep', '86400']), undefined, { lock: 'held', group: 'full' });
  await until(async () => (await Task.status(obstacle)).status === 'processing');

  const half = count / 2;
  await submit(half, (n) => ({ work: EMPTY, priority: Task.PRIORITY_HIGH, ...OBSTACLES[n % OBSTACLES.length] }));
  const ids = [];
  while (ids.length < half) {
    const batches = await submit(Math.min(half - ids.length, FILLED_AT_ONCE), () => EMPTY);
    for (const { id } of await completionOf(batches)) ids.push(id);
  }
  const { current } = await manager.getMetrics();
  assert.deepEqual([current.completed, current.pending], [half, half]);
  return times(samples, (n) => ids[Math.floor((n * half) / samples)]);
}

const medianTime = async (samples, action) => median(await sample(samples, (n) => timeOf(() => action(n))));

export async function timeCalls({ ids }) {
  const samples = ids.length;
  const status = await medianTime(samples, (n) => Task.status(ids[n]));
  const list = await medianTime(samples, async () => assert.equal((await Task.list()).length, 100));
  const metrics = await medianTime(samples, () => manager.getMetrics());

  await manager.pause();
  const submitted = [];
  const submitOne = await medianTime(samples, async () => submitted.push(await Task.execute(EMPTY)));
  await manager.resume();
  // These also warm the workers for what follows.
  for (const id of submitted) assert.equal((await Task.wait(id)).status, 'completed');

  const drainMs = await timeOf(async () => completionOf(await submit(10 * samples, () => EMPTY)));
  return { submit: submitOne, 'claim and run': drainMs / (10 * samples), status, list, metrics };
}

/** Gives the id of a task whose log has that size. */
export async function writeLog({ bytes }) {
  const id = await Task.run(Task.shell(`(yes 'A line of the log' || true) | head -c ${bytes}`));
  assert.equal((await Task.wait(id)).status, 'completed');
  return id;
}

export async function timeReadLog({ id, bytes, samples }) {
  const handler = await Task.attach(id);
  return medianTime(samples, async () => assert.equal((await handler.readLog(bytes - KIB)).nextOffset, bytes));
}
