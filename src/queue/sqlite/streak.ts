import type { RunningTask, StoredTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import type { HandedOver, HandOver } from '../transitions/hand-over.ts';
import { foresee, type Relay } from '../transitions/relay.ts';
import { drive } from './drive.ts';
import type { Journal } from './journal.ts';
import type { SqliteStore } from './store.ts';

const TASKS_AT_ONCE = 256;
/** Whoever folds a streak holds the lock meanwhile. */
const MAX_TASKS = 2048;
const MAX_ENTRY_LENGTH = 16 * 1024;

/**
 * A run of hand-overs by one worker. A SQLite commit writes whole pages, and takes several times as long as an empty
 * task. A streak appends a line to a journal instead, which survives a kill just as well.
 */
export class Streak {
  readonly journal: Journal;
  readonly relays: Relay[] = [];
  /** The front of the line, as the tables have it. */
  readonly followers: StoredTask[] = [];
  readonly #store: SqliteStore;
  readonly #view: Transaction;
  #running: RunningTask;

  /** `view` is the transaction that has claimed `running` in a rush. */
  constructor(journal: Journal, store: SqliteStore, view: Transaction, running: RunningTask) {
    this.journal = journal;
    this.#store = store;
    this.#view = view;
    this.#running = running;
  }

  /** `undefined` if nothing was stored, and the hand-over takes a transaction. `mayGrow` says that none is to be had. */
  handOver(request: HandOver, at: number, mayGrow: boolean): HandedOver | undefined {
    const { followers, relays } = this;
    if (relays.length === followers.length && (mayGrow || relays.length === 0)) this.#loadFollowers();
    const waiting = followers[relays.length];
    this.#view.now = at;
    const handedOver = waiting && drive(foresee(this.#view, request, this.#running, waiting));
    if (!handedOver?.next) return undefined;

    const relay: Relay = { at, report: request.report, next: handedOver.next.task.id };
    const entry = JSON.stringify(relay);
    // Whoever has changed what was read above has sealed the journal first.
    if (entry.length > MAX_ENTRY_LENGTH || !this.journal.append(entry)) return undefined;
    relays.push(relay);
    this.#running = handedOver.next.task;
    return handedOver;
  }

  #loadFollowers(): void {
    const { followers } = this;
    if (followers.length >= MAX_TASKS) return;
    const line = this.#view.summary.rush?.line as string;
    followers.push(...this.#store.findPeers(line, this.#running, TASKS_AT_ONCE));
  }
}
