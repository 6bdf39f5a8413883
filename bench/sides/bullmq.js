// BullMQ's side of the comparisons. Its queue and its worker share this process, and are connected before a clock starts.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { batchesOf, now, perSecond } from '../lib/figures.js';
import { benchFile } from '../lib/tools.js';
import { medianLatency } from './latency.js';

/** A processor that is a file runs in child processes. */
async function connect(socket, processor, concurrency) {
  const connection = () => new Redis({ path: socket, maxRetriesPerRequest: null });
  const queue = new Queue('bench', { connection: connection() });
  const worker = new Worker('bench', processor, { connection: connection(), concurrency });
  await Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]);
  return { queue, worker };
}

/** Adds `count` jobs, a batch at a time, and gives their results. */
async function runAll({ queue, worker }, count, dataOf) {
  const results = [];
  const finished = new Promise((resolve, reject) => {
    worker.on('completed', (_, result) => results.push(result) === count && resolve(results));
    worker.on('failed', (_, error) => reject(error));
  });
  for (const numbers of batchesOf(count)) await queue.addBulk(numbers.map((n) => ({ name: 'job', data: dataOf(n) })));
  return finished;
}

export async function drain({ socket, count, slots }) {
  const peer = await connect(socket, benchFile('work/empty.js'), slots);
  const startedAt = now();
  const pids = await runAll(peer, count, () => ({}));
  const rate = perSecond(count, now() - startedAt);

  assert(pids.every((pid) => pid > 0 && pid !== process.pid));
  assert.equal(await peer.queue.getCompletedCount(), count);
  return rate;
}

export async function latency({ socket, samples, slots }) {
  const { queue, worker } = await connect(socket, benchFile('work/clock.js'), slots);
  return medianLatency(samples, async () => {
    const [[, result]] = await Promise.all([once(worker, 'completed'), queue.add('job', {})]);
    return result;
  });
}

/** Gives the time of the first submission. */
export async function deliver({ socket, count, slots, url }) {
  const post = async ({ data }) => {
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(data) });
    await response.arrayBuffer();
    assert(response.ok);
  };
  const peer = await connect(socket, post, slots);
  const startedAt = now();
  await runAll(peer, count, (n) => ({ n }));
  return startedAt;
}
