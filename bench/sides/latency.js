import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { median, now, sample } from '../lib/figures.js';

const WARM_UPS = 20;
const PAUSE_MS = 10;

/** `runOne` submits a task, and resolves to the time of its first line. */
export async function medianLatency(samples, runOne) {
  const latencies = await sample(WARM_UPS + samples, async () => {
    await sleep(PAUSE_MS);
    const submittedAt = now();
    const latency = (await runOne()) - submittedAt;
    assert(latency > 0, 'The task did not give the time of its first line.');
    return latency;
  });
  return median(latencies.slice(WARM_UPS));
}
