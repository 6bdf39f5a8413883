import { removeFile } from '../../common/files.ts';
import { newId } from '../../common/ids.ts';
import type { Home } from '../../home/home.ts';
import type { RunningTask, StoredTask } from '../task.ts';
import type { Transaction } from '../transaction.ts';
import type { HandedOver, HandOver } from '../transitions/hand-over.ts';
import { foresee, type Relay } from '../transitions/relay.ts';
import { drive } from './drive.ts';
import { Journal, sealJournal } from './journal.ts';
import type { SqliteStore } from './store.ts';

/** Says in the database that a journal holds hand-overs which the tables lack. */
export interface StreakMark {
  journal: string;
  startedAt: number;
}

const MARK_KEY = 'streak:';
const TASKS_PER_STREAK = 256;
const MAX_ENTRY_LENGTH = 16 * 1024;

/**
 * A run of hand-overs by one worker, with no other writer between them. A SQLite commit writes whole pages, and takes
 * several times as long as an empty task. A streak appends a line to a journal instead, which survives a kill just as
 * well. The next transaction, in whichever process, first folds the journal into the tables.
 */
export class Streak {
  readonly mark: StreakMark;
  readonly relays: Relay[] = [];
  /** The front of the line, as it was before the streak. */
  followers: StoredTask[] | undefined;
  readonly #view: Transaction;
  readonly #journal: Journal;
  #running: RunningTask;

  /** Call this inside the transaction that has claimed `running` in a rush. The streak begins with its commit. */
  constructor(home: Home, store: SqliteStore, tx: Transaction, running: RunningTask) {
    this.mark = { journal: newId(), startedAt: Date.now() };
    this.#view = tx;
    this.#running = running;
    store.put(MARK_KEY, JSON.stringify(this.mark));
    this.#journal = new Journal(journalFile(home, this.mark));
  }

  /** `undefined` if nothing was stored, and the hand-over takes a transaction. */
  handOver(request: HandOver, at: number): HandedOver | undefined {
    const view = this.#view;
    view.now = at;
    this.followers ??= drive(
      view.find({ by: 'line', line: view.summary.rush?.line as string, limit: TASKS_PER_STREAK }),
    );
    const waiting = this.followers[this.relays.length];
    const handedOver = waiting && drive(foresee(view, request, this.#running, waiting));
    if (!handedOver?.next) return undefined;

    const relay: Relay = { at, report: request.report, next: handedOver.next.task.id };
    const entry = JSON.stringify(relay);
    // Whoever has changed what was read above has sealed the journal first.
    if (entry.length > MAX_ENTRY_LENGTH || !this.#journal.append(entry)) return undefined;
    this.relays.push(relay);
    this.#running = handedOver.next.task;
    return handedOver;
  }

  get isOpen(): boolean {
    return !this.#journal.isSealed;
  }

  close(): void {
    this.#journal.close();
  }
}

export function readMark(store: SqliteStore): StreakMark | undefined {
  const text = store.get(MARK_KEY);
  return text === undefined ? undefined : JSON.parse(text);
}

/** Ends the marked streak, and gives what it did. `own` is this process's streak, if it has one. */
export function endStreak(home: Home, store: SqliteStore, mark: StreakMark, own: Streak | undefined): Ended {
  store.put(MARK_KEY, undefined);
  if (own?.mark.journal === mark.journal) return own;
  return { relays: sealJournal(journalFile(home, mark)).map((entry) => JSON.parse(entry)) };
}

type Ended = Pick<Streak, 'relays'> & Partial<Pick<Streak, 'followers'>>;

/** Call this once the fold has been committed. */
export function removeJournal(home: Home, mark: StreakMark): void {
  removeFile(journalFile(home, mark));
}

function journalFile(home: Home, { journal }: StreakMark): string {
  return `${home.dir}/journals/${journal}`;
}
