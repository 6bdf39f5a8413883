// taskfork's side of the comparisons, as a user's program would do it.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { Task, TaskManager } from '../../dist/index.js';
import { batchesOf, now, perSecond } from '../lib/figures.js';
import { medianLatency } from './latency.js';

export const workFile = (name) => fileURLToPath(new URL(`../work/${name}`, import.meta.url));
export const EMPTY = workFile('empty.js');

const PATIENCE_MS = 300_000;

/** Stores `count` tasks, a batch at a time, and gives the batches. */
export async function submit(count, itemOf) {
  const batches = [];
  for (const numbers of batchesOf(count)) {
    batches.push(Task.batch(numbers.map(itemOf)));
    await batches.at(-1).dispatch();
  }
  return batches;
}

/** The records of batches or groups, once all their tasks have completed. */
export async function completionOf(batches) {
  const records = [];
  for (const batch of batches) records.push(...Object.values(await batch.wait(PATIENCE_MS)));
  const failed = records.find(({ status }) => status !== 'completed');
  assert(!failed, `A task did not complete: ${failed?.error?.message}`);
  return records;
}

export async function drain({ count, slots, isolate }) {
  await TaskManager.getInstance().setConcurrency(slots);
  const startedAt = now();
  const records = await completionOf(await submit(count, () => ({ work: EMPTY, isolate })));
  const rate = perSecond(count, now() - startedAt);

  const pids = records.map(({ result }) => result).filter((pid) => pid > 0 && pid !== process.pid);
  assert.equal(isolate ? new Set(pids).size : pids.length, count);
  return rate;
}

export async function runCommands({ count, slots }) {
  await TaskManager.getInstance().setConcurrency(slots);
  const records = await completionOf(await submit(count, () => Task.command(['true'])));
  assert.equal(records.filter(({ exitCode }) => exitCode === 0).length, count);
}

export function latency({ samples }) {
  const work = workFile('clock.js');
  return medianLatency(samples, async () => (await Task.wait(await Task.execute(work), PATIENCE_MS)).result);
}
