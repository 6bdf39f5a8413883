import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { steadyNow } from '../../common/clock.ts';
import { builtFile } from '../../common/require.ts';
import type { Home } from '../../home/home.ts';
import { markerOf } from '../../process/marker.ts';
import type { Cluster } from '../../queue/cluster.ts';
import { leaseNameOf } from '../../queue/hosts/lease.ts';
import type { RunningTask } from '../../queue/task.ts';
import { abandon, type News, type Terms } from './terms.ts';

/** A claim that has used up this share of its lease is renewed before its work starts. */
const LATE_AT = 1 / 4;
/** News of an end mostly goes along with that of the next start, which has to be sent anyway. */
const SEND_WITHIN_MS = 20;

/** Tells the lease thread which attempts this worker has. */
export class LeaseKeeper {
  readonly #home: Home;
  readonly #cluster: Cluster;
  readonly #thread: Worker;
  readonly #unsent: News[] = [];
  #timer: NodeJS.Timeout | undefined;

  private constructor(home: Home, cluster: Cluster, thread: Worker) {
    this.#home = home;
    this.#cluster = cluster;
    this.#thread = thread;
  }

  /** Waits until the thread has opened its files, which could otherwise take a descriptor that is being redirected. */
  static async start(home: Home, cluster: Cluster): Promise<LeaseKeeper> {
    // The user's preloads are not for it.
    const { NODE_OPTIONS: _, ...env } = process.env;
    const thread = new Worker(builtFile('lease.cjs'), { env, execArgv: [] });
    await once(thread, 'message');
    thread.unref();
    return new LeaseKeeper(home, cluster, thread);
  }

  /** Call this before the work starts. */
  async begin(task: RunningTask): Promise<void> {
    const { startedAt } = task.latest;
    const age = Math.max(this.#cluster.now() - startedAt, 0);
    const terms = { name: leaseNameOf(task.claim), leaseMs: task.claim.leaseMs as number, startedAt };
    const since = steadyNow() - age;
    const began = age < terms.leaseMs * LATE_AT ? { ...terms, since } : await this.#renewLate(task, terms);
    this.#unsent.push({ marker: markerOf(task), began });
    this.#send();
  }

  /** Nothing of the attempt runs any more. */
  ended(task: RunningTask): void {
    this.#tellSoon({ marker: markerOf(task), is: 'ended' });
  }

  reported(task: RunningTask): void {
    this.#tellSoon({ marker: markerOf(task), is: 'reported' });
  }

  // After an outage a worker may learn of its claim so late that another host has the task by now.
  async #renewLate(task: RunningTask, terms: Omit<Terms, 'since'>): Promise<Terms> {
    const since = steadyNow();
    const startedAt = await this.#cluster.leases.renew(terms.name).catch(() => Infinity);
    if (startedAt - terms.startedAt >= terms.leaseMs) abandon(this.#home, [markerOf(task)]);
    return { ...terms, startedAt, since };
  }

  #tellSoon(news: News): void {
    this.#unsent.push(news);
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#send();
    }, SEND_WITHIN_MS).unref();
  }

  #send(): void {
    if (this.#unsent.length > 0) this.#thread.postMessage(this.#unsent.splice(0));
  }
}
