import { existsSync } from 'node:fs';
import { Alarm } from '../common/alarm.ts';
import { steadyNow } from '../common/clock.ts';
import { StorageError } from '../common/errors.ts';
import { idleTime } from '../home/home.ts';
import { ensureManager, managerWasKilled } from '../home/presence.ts';
import type { Site } from '../queue/open.ts';
import type { ReadHints } from '../queue/queue.ts';
import { countUnfinished, type Summary } from '../queue/records.ts';
import { type Timings, timingsOf } from '../queue/timings.ts';
import type { Operation } from '../queue/transaction.ts';
import { fitsWorker } from '../queue/transitions/claim.ts';
import type { HandedOver, HandOver } from '../queue/transitions/hand-over.ts';
import { nextStartable, rushLeft } from '../queue/transitions/next.ts';
import { retry } from '../recording/persist.ts';
import type { LeaseKeeper } from './lease/keeper.ts';

/** A worker's dealings with the queue, from its start to its exit. */
export class Shift {
  readonly site: Site;
  /** Absent for a worker that runs one task only. */
  readonly workerKey: string | undefined;
  /** Present on a shared queue. */
  readonly lease: LeaseKeeper | undefined;
  readonly timings: Timings;
  readonly alarm = new Alarm();
  readonly #idleMs = idleTime();
  #stopListening: (() => void) | undefined;

  constructor(site: Site, workerKey: string | undefined, lease?: LeaseKeeper) {
    this.site = site;
    this.workerKey = workerKey;
    this.lease = lease;
    this.timings = timingsOf(site.queue.host);
  }

  /** A result must outlast a full disk or a restarting server, so this tries for as long as the home is there. */
  write<T>(operation: Operation<T>): Promise<T> {
    return retry(() => this.site.queue.write(operation), this.#isTransient);
  }

  handOver(request: HandOver): Promise<HandedOver> {
    return retry(() => this.site.queue.handOver(request), this.#isTransient);
  }

  read<T>(operation: Operation<T>, hints?: ReadHints): Promise<T> {
    return retry(() => this.site.queue.read(operation, hints), this.#isTransient);
  }

  /** Waits until a task for this worker could start, and gives what `claim` gets. `undefined` means it should exit. */
  async waitForWork<T>(claim: () => Promise<T | undefined>): Promise<T | undefined> {
    if (this.workerKey === undefined) return undefined;
    const idleSince = steadyNow();
    const { passedOverMs } = this.timings;
    this.listen();
    for (let activity: number | undefined; ; ) {
      const { isWanted, summary, rushLeftMs } = await this.look();
      const claimed = isWanted ? await claim() : undefined;
      if (claimed !== undefined) return claimed;

      const idleMs = steadyNow() - idleSince;
      activity ??= activityOf(summary);
      if (idleMs >= this.#idleMs || (idleMs >= passedOverMs && activityOf(summary) !== activity)) return undefined;
      await this.sleep(Math.min(rushLeftMs, this.#idleMs - idleMs));
      // News in an empty queue is most likely a task, and looking first would only delay it.
      const first = countUnfinished(summary.current) === 0 ? await claim() : undefined;
      if (first !== undefined) return first;
    }
  }

  /** From now on, news from the queue rings the alarm. */
  listen(): void {
    const { queue, cluster } = this.site;
    this.#stopListening ??= cluster ? cluster.workersBell.listen(this.alarm.ring) : queue.onChange(this.alarm.ring);
  }

  /** Until the alarm rings, or it is time to look anyway. */
  sleep(atMostMs: number): Promise<void> {
    return this.alarm.sleep(Math.min(this.timings.pollMs, atMostMs));
  }

  /** Whether a task for this worker could start. It takes no lock, so idle workers do not get in the others' way. */
  look(): Promise<{ isWanted: boolean; summary: Summary; rushLeftMs: number }> {
    const { workerKey } = this;
    return this.read(
      function* (tx) {
        const next = workerKey !== undefined && (yield* nextStartable(tx, (task) => fitsWorker(task, workerKey)));
        return { isWanted: Boolean(next), summary: tx.summary, rushLeftMs: rushLeft(tx) };
      },
      { mayLag: true },
    );
  }

  async end(): Promise<void> {
    const { home, queue } = this.site;
    // A retry or the next task would otherwise wait for someone to call.
    if (managerWasKilled(home) && countUnfinished((await this.look()).summary.current) > 0) ensureManager(home);
    this.#stopListening?.();
    await queue.close();
  }

  readonly #isTransient = (error: unknown): boolean => error instanceof StorageError && existsSync(this.site.home.dir);
}

/** A number that changes when a task ends. */
function activityOf({ totals }: Summary): number {
  return totals.completed + totals.failed + totals.cancelled;
}
