import { steadyNow } from '../common/clock.ts';
import { markerOf } from '../process/marker.ts';
import type { Cluster } from '../queue/cluster.ts';
import { leaseLost, leaseNameOf, managerLeaseName } from '../queue/hosts/lease.ts';
import { findAll } from '../queue/listing.ts';
import type { Queue } from '../queue/queue.ts';
import type { RunningTask } from '../queue/task.ts';
import { enrol, members, strikeOff } from '../queue/transitions/hosts.ts';
import type { Scribes } from './scribes.ts';

const LOOK_EVERY_MS = 1500;
const FORGET_HOST_AFTER_MS = 6 * 24 * 60 * 60 * 1000;

/** A manager's dealings with the other hosts of a shared queue: it shows that it lives, and sees which of them don't. */
export class Peers {
  readonly #queue: Queue;
  readonly #cluster: Cluster;
  readonly #scribes: Scribes;
  readonly #onError: (error: unknown) => void;
  /** The markers of the attempts whose leases had expired at the last look. */
  #expired = new Set<string>();
  readonly #ending = new Set<string>();
  #lookedAt = -Infinity;

  constructor(queue: Queue, cluster: Cluster, scribes: Scribes, onError: (error: unknown) => void) {
    this.#queue = queue;
    this.#cluster = cluster;
    this.#scribes = scribes;
    this.#onError = onError;
  }

  /** Says whether an attempt is about to be failed. */
  async look(): Promise<boolean> {
    if (steadyNow() - this.#lookedAt >= LOOK_EVERY_MS) {
      this.#lookedAt = steadyNow();
      if (!this.#queue.host.isGuest) await this.#keepRoll();
      await this.#failExpired();
    }
    return this.#expired.size > 0;
  }

  async #keepRoll(): Promise<void> {
    const { leases } = this.#cluster;
    const now = await leases.renew(managerLeaseName(this.#queue.host.id));
    const joined = await this.#queue.write(function* (tx) {
      yield* enrol(tx);
      return yield* members(tx);
    });
    const renewals = await leases.renewals(joined.map(({ id }) => managerLeaseName(id)));
    for (const { id, joinedAt } of joined) {
      const seenAt = renewals.get(managerLeaseName(id)) ?? joinedAt;
      if (now - seenAt > FORGET_HOST_AFTER_MS) await this.#queue.write((tx) => strikeOff(tx, id));
    }
  }

  async #failExpired(): Promise<void> {
    const expired = await this.#findExpired();
    // Only at the second look. After an outage of the database, a worker with a result gets to report it first.
    for (const task of expired) if (this.#expired.has(markerOf(task))) this.#fail(task);
    this.#expired = new Set(expired.map(markerOf));
  }

  /** On other hosts. The death of an attempt on this one can be seen. */
  async #findExpired(): Promise<RunningTask[]> {
    const { running, now } = await this.#queue.read(function* (tx) {
      return { running: (yield* findAll(tx, { status: 'processing' })) as RunningTask[], now: tx.now };
    });
    const isOver = ({ claim }: RunningTask, since: number): boolean => now > since + (claim.leaseMs as number);
    const old = running.filter(
      (task) => task.claim.host !== this.#queue.host.id && isOver(task, task.latest.startedAt),
    );
    if (old.length === 0) return [];
    const renewals = await this.#cluster.leases.renewals(old.map(({ claim }) => leaseNameOf(claim)));
    return old.filter((task) => isOver(task, renewals.get(leaseNameOf(task.claim)) ?? 0));
  }

  #fail(task: RunningTask): void {
    const marker = markerOf(task);
    if (this.#ending.has(marker)) return;
    this.#ending.add(marker);
    const message = `The attempt's lease expired: its host ${task.latest.host} is down, or can't reach MongoDB.`;
    this.#scribes
      .finishDead(task, leaseLost(message))
      .catch(this.#onError)
      .finally(() => this.#ending.delete(marker));
  }
}
