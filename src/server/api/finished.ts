// The queue has no index by time, and one would slow every task. So the server watches the queue's running totals,
// which costs the same at any rate, and fills in the time before it started from the newest stored tasks.
import { setImmediate } from 'node:timers/promises';
import type { Client } from '../../client/client.ts';
import { FINAL_STATUSES, type FinalStatus } from '../../common/types.ts';
import { listTasks } from '../../queue/listing.ts';
import type { StoredTask } from '../../queue/task.ts';
import { SPANS, type SpanName } from './spans.ts';

type Tally = Record<FinalStatus, number>;

export interface Finished {
  /** The length of each bucket. */
  step: number;
  /** If not `null`, tasks that ended before this time were too many to count, and are missing in part. */
  countedSince: number | null;
  /** Oldest first. The last one holds the present. */
  buckets: (Tally & { time: number })[];
}

const SAMPLE_EVERY_MS = 1000;
const PAGE = 500;
const PAGES_TO_LOOK_BACK = 20;

/** Counts the tasks that finish, over time. */
export class FinishedCounter {
  readonly #client: Client;
  /** For each span, its buckets by their start. */
  readonly #buckets = new Map(Object.values(SPANS).map((span) => [span, new Map<number, Tally>()]));
  #latest: { time: number; totals: Tally } | undefined;
  #watchedSince = 0;
  #sampling: Promise<number> | undefined;
  #lookingBack: Promise<number> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(client: Client) {
    this.#client = client;
  }

  async start(): Promise<void> {
    // What a failed sample misses, the next one counts.
    const sample = (): Promise<unknown> => this.#sample().catch(() => undefined);
    this.#timer = setInterval(sample, SAMPLE_EVERY_MS).unref();
    await sample();
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.allSettled([this.#sampling, this.#lookingBack]);
  }

  async read(name: SpanName): Promise<Finished> {
    const now = await this.#sample();
    this.#lookingBack ??= this.#lookBack().catch((error) => {
      this.#lookingBack = undefined;
      throw error;
    });
    const countedSince = await this.#lookingBack;
    const span = SPANS[name];
    const first = firstBucketOf(span, now);
    const buckets = Array.from({ length: span.steps }, (_, index) => {
      const time = first + index * span.step;
      return { time, ...(this.#buckets.get(span)?.get(time) ?? emptyTally()) };
    });
    return { step: span.step, countedSince: countedSince > first ? countedSince : null, buckets };
  }

  /** Resolves to the queue's time. One runs at once, so that totals are never taken out of order. */
  #sample(): Promise<number> {
    this.#sampling ??= this.#countNews().finally(() => {
      this.#sampling = undefined;
    });
    return this.#sampling;
  }

  async #countNews(): Promise<number> {
    // Not through the client, which would bring back a manager that someone has stopped.
    const { queue } = await this.#client.site();
    // biome-ignore lint/correctness/useYield: every transaction starts with the summary.
    const { time, totals } = await queue.read(function* (tx) {
      return { time: tx.now, totals: tx.summary.totals };
    });
    const before = this.#latest;
    this.#latest = { time, totals };
    if (!before) this.#watchedSince = time;
    else for (const status of FINAL_STATUSES) this.#add(time, status, totals[status] - before.totals[status]);
    for (const [span, buckets] of this.#buckets) {
      for (const start of buckets.keys()) if (start < firstBucketOf(span, time)) buckets.delete(start);
    }
    return time;
  }

  /** Counts what ended before the first sample. Resolves to the time that it could not see beyond, or 0. */
  async #lookBack(): Promise<number> {
    const found = await Promise.all(FINAL_STATUSES.map((status) => newestEndings(this.#client, status)));
    let countedSince = 0;
    for (const { status, times, isAll } of found) {
      for (const time of times) if (time <= this.#watchedSince) this.#add(time, status, 1);
      if (!isAll) countedSince = Math.max(countedSince, times.at(-1) ?? 0);
    }
    return Math.min(countedSince, this.#watchedSince);
  }

  #add(time: number, status: FinalStatus, count: number): void {
    if (count <= 0) return;
    for (const [{ step }, buckets] of this.#buckets) {
      const start = time - (time % step);
      const tally = buckets.get(start) ?? emptyTally();
      tally[status] += count;
      buckets.set(start, tally);
    }
  }
}

interface Endings {
  status: FinalStatus;
  times: number[];
  isAll: boolean;
}

async function newestEndings(client: Client, status: FinalStatus): Promise<Endings> {
  const times: number[] = [];
  let below: number | undefined;
  for (let page = 0; page < PAGES_TO_LOOK_BACK; page++) {
    const listing = { statuses: [status], below, newestFirst: true, limit: PAGE };
    const tasks: StoredTask[] = await client.read((tx) => listTasks(tx, listing));
    times.push(...tasks.map(({ completedAt = 0 }) => completedAt));
    below = tasks[PAGE - 1]?.seq;
    if (below === undefined) break;
    // SQLite answers at once, so other requests would get no turn.
    await setImmediate();
  }
  return { status, times, isAll: below === undefined };
}

function firstBucketOf({ step, steps }: (typeof SPANS)[SpanName], now: number): number {
  return now - (now % step) - (steps - 1) * step;
}

function emptyTally(): Tally {
  return { completed: 0, failed: 0, cancelled: 0 };
}
