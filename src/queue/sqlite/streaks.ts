// A queue has at most one streak. A mark in the database names its journal, and the next transaction, in whichever
// process, first folds that into the tables. So there is still one order of events.
import { statSync } from 'node:fs';
import { removeFile } from '../../common/files.ts';
import { newId } from '../../common/ids.ts';
import type { Home } from '../../home/home.ts';
import type { RunningTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import type { HandedOver, HandOver } from '../transitions/hand-over.ts';
import { replay } from '../transitions/relay.ts';
import { drive } from './drive.ts';
import { Journal, sealJournal } from './journal.ts';
import type { SqliteStore } from './store.ts';
import { Streak } from './streak.ts';

export interface Mark {
  journal: string;
  /** Of all the streak's tasks. */
  priority: number;
}

const MARK_KEY = 'streak:';
const STALLED_AFTER_MS = 15;
const SKIPPED_AFTER_A_VAIN_ONE = 256;

/** One connection's dealings with streaks, its own and those of other processes. */
export class Streaks {
  readonly #home: Home;
  readonly #store: SqliteStore;
  #own: Streak | undefined;
  #toSkip = 0;

  constructor(home: Home, store: SqliteStore) {
    this.#home = home;
    this.#store = store;
  }

  /** A streak begins with a rush, and nothing ends that without folding it. So most transactions need not look. */
  readMark({ summary }: Transaction): Mark | undefined {
    const text = summary.rush && this.#store.get(MARK_KEY);
    return text === undefined ? undefined : JSON.parse(text);
  }

  /** Call this inside the transaction that has claimed `running` in a rush. The streak begins with its commit. */
  start(tx: Transaction, running: RunningTask): void {
    if (this.#toSkip-- > 0) return;
    const mark: Mark = { journal: newId(), priority: running.priority };
    this.#store.put(MARK_KEY, JSON.stringify(mark));
    this.#own = new Streak(new Journal(this.#fileOf(mark)), this.#store, tx, running);
  }

  /** See `Streak.handOver`. */
  handOver(request: HandOver, at: number, mayGrow: boolean): HandedOver | undefined {
    const streak = this.#own;
    const handedOver = streak?.handOver(request, at, mayGrow);
    // Tasks that no streak can serve stop us trying.
    if (streak?.relays.length === 0 && !streak.journal.isSealed) this.#toSkip = SKIPPED_AFTER_A_VAIN_ONE;
    return handedOver;
  }

  /** Whether another process is still adding to the streak, and so will soon fold it itself. */
  isUnderWay(mark: Mark): boolean {
    const writtenAt = statSync(this.#fileOf(mark), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return !this.#own && Math.abs(Date.now() - writtenAt) < STALLED_AFTER_MS;
  }

  /** Ends the streak, and runs its transitions in `tx`. */
  fold(mark: Mark, tx: Transaction): void {
    const file = this.#fileOf(mark);
    const own = this.#own?.journal.file === file ? this.#own : undefined;
    this.#store.put(MARK_KEY, undefined);
    tx.remember(own?.followers ?? []);
    drive(replay(tx, own?.relays ?? sealJournal(file).map((entry) => JSON.parse(entry))));
    drive(tx.end());
  }

  /** Call this once the fold has been committed. */
  removeJournal(mark: Mark): void {
    removeFile(this.#fileOf(mark));
  }

  /** Adds no more to this connection's streak. If that has not been folded, its journal still has it all. */
  dropOwn(): void {
    this.#own?.journal.close();
    this.#own = undefined;
  }

  #fileOf({ journal }: Mark): string {
    return `${this.#home.journalsDir}/${journal}`;
  }
}
