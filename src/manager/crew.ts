import { availableParallelism } from 'node:os';
import { steadyNow } from '../common/clock.ts';
import { keyOf, type ProcessId } from '../process/identity.ts';
import type { RunningTask, StoredTask } from '../queue/task.ts';
import type { Timings } from '../queue/timings.ts';
import { fitsWorker } from '../queue/transitions/claim.ts';
import { isScript } from '../work/reference.ts';

/** The reusable workers that this manager has started. */
export class Crew {
  readonly #cores = availableParallelism();
  readonly #workers = new Map<string, { workerKey: string; settledAt: number }>();
  readonly #settlingMs: number;

  constructor({ settlingMs }: Timings) {
    this.#settlingMs = settlingMs;
  }

  add(worker: ProcessId, { context }: StoredTask): void {
    this.#workers.set(keyOf(worker), { workerKey: context.workerKey, settledAt: steadyNow() + this.#settlingMs });
  }

  remove(worker: ProcessId): void {
    this.#workers.delete(keyOf(worker));
  }

  /** Whether there are two workers for each slot: enough for every task to wait for another. */
  isComplete(slots: number): boolean {
    return this.#workers.size >= 2 * slots;
  }

  /** How many workers could take the task: those without one, and those that run many at once. */
  countAvailable(task: StoredTask, running: RunningTask[]): number {
    const available = new Map([...this.#workers].map(([key, { workerKey }]) => [key, workerKey]));
    for (const { work, claim, context, isolate } of running) {
      if (isScript(work) || isolate) available.delete(keyOf(claim.holder));
      else available.set(keyOf(claim.holder), context.workerKey);
    }
    return [...available.values()].filter((workerKey) => fitsWorker(task, workerKey)).length;
  }

  /** How long until another worker should be started for the task. Beyond one for each core, their number doubles. */
  timeUntilGrowth(task: StoredTask): number {
    const now = steadyNow();
    const peers = [...this.#workers.values()].filter(({ workerKey }) => fitsWorker(task, workerKey));
    const settling = peers.filter(({ settledAt }) => settledAt > now);
    const mayGrow = settling.length < Math.max(this.#cores, peers.length - settling.length);
    return mayGrow ? 0 : (settling[0]?.settledAt ?? now) - now;
  }
}
