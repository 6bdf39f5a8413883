// taskfork's side of the comparisons, as a user's program would do it.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Task, TaskManager } from '../../dist/index.js';
import { batchesOf, median, now, percentile, perSecond } from '../lib/figures.js';
import { benchFile } from '../lib/tools.js';
import { medianLatency } from './latency.js';

export const workFile = (name) => benchFile(`work/${name}`);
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

export async function tailLatency({ lines }) {
  const go = resolve('go');
  const handler = await Task.attach(await Task.run(workFile('ticker.js'), { lines, go }));
  const latencies = [];
  for await (const text of handler.tail()) {
    const readAt = now();
    if (text === 'ready\n') writeFileSync(go, '');
    else for (const line of text.trim().split('\n')) latencies.push(readAt - Number(line));
  }
  assert.equal(latencies.filter((latency) => latency > 0).length, lines);
  return { median: median(latencies), p99: percentile(latencies, 0.99) };
}
