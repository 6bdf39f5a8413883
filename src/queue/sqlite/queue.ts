import { closeSync, fdatasyncSync, openSync } from 'node:fs';
import { sleep } from '../../common/alarm.ts';
import { codeOf, messageOf, StorageError } from '../../common/errors.ts';
import { type Database, isBusy, resultCodeOf } from '../../common/sqlite.ts';
import { Bell } from '../../home/bell.ts';
import type { Home } from '../../home/home.ts';
import type { Host, Steps } from '../contract.ts';
import type { Queue, ReadHints, WriteHints } from '../queue.ts';
import { type Operation, Transaction } from '../transaction.ts';
import { damagedQueue, markAsMade, openQueueFile } from './file.ts';
import { prepareDatabase } from './schema.ts';
import { Statements } from './statements.ts';
import { SqliteStore } from './store.ts';
import { foldStreak, readMark, removeJournal, Streak } from './streak.ts';

const LOCKED_FOR_TOO_LONG_MS = 60_000;
const LONGEST_PAUSE_MS = 5;
const LONGEST_LAG_MS = 15;
const STREAKS_SKIPPED_AFTER_A_VAIN_ONE = 256;
const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;

/** The queue as one SQLite file. A transaction is synchronous, so no other code runs while it holds the lock. */
export class SqliteQueue implements Queue {
  readonly host: Host;
  readonly #home: Home;
  readonly #clock: () => number;
  readonly #bell: Bell;
  #database: Database | undefined;
  #store: SqliteStore | undefined;
  #walDescriptor: number | undefined;
  #streak: Streak | undefined;
  /** A streak that has ended is kept until its fold. */
  #streakIsOpen = false;
  #skippedStreaks = 0;

  constructor(home: Home, host: Host, clock: () => number = Date.now) {
    this.host = host;
    this.#home = home;
    this.#clock = clock;
    this.#bell = new Bell(home.bellFile);
  }

  read<T>(operation: Operation<T>, hints: ReadHints = {}): Promise<T> {
    return this.#whenUnlocked((store) => this.#read(store, operation, hints));
  }

  write<T>(operation: Operation<T>, { isRushing = false }: WriteHints = {}): Promise<T> {
    return this.#whenUnlocked((store) => {
      const inStreak = isRushing && this.#streakIsOpen ? this.#writeInStreak(operation) : undefined;
      return inStreak ? inStreak.result : this.#write(store, operation, isRushing);
    });
  }

  onChange(listener: () => void): () => void {
    return this.#bell.listen(listener);
  }

  notify(): void {
    this.#bell.ring({ mayWait: true });
  }

  async close(): Promise<void> {
    if (this.#walDescriptor !== undefined) closeSync(this.#walDescriptor);
    this.#streak?.close();
    this.#streakIsOpen = false;
    this.#database?.close();
    this.#bell.close();
    this.#database = this.#store = this.#streak = this.#walDescriptor = undefined;
  }

  async #whenUnlocked<T>(use: (store: SqliteStore) => T): Promise<T> {
    for (let waitedMs = 0, tries = 0; ; tries++) {
      try {
        return use(this.#store ?? this.#open());
      } catch (error) {
        if (this.#database?.isTransaction) this.#database.exec('ROLLBACK');
        this.#store?.definitions.endTransaction({ wasUndone: this.#store.sql.hasWritten });
        if (!isBusy(error) || waitedMs > LOCKED_FOR_TOO_LONG_MS) throw this.#explain(error);
      }
      const pauseMs = Math.min(1 + Math.floor(tries / 8), LONGEST_PAUSE_MS);
      waitedMs += pauseMs;
      await sleep(pauseMs);
    }
  }

  #read<T>(store: SqliteStore, operation: Operation<T>, { mayLag }: ReadHints): T {
    store.sql.execute('BEGIN');
    const mark = readMark(store);
    if (mark && !(mayLag && !this.#streak && Math.abs(Date.now() - mark.startedAt) < LONGEST_LAG_MS)) {
      store.sql.execute('ROLLBACK');
      // An operation that only reads changes nothing by running in a write, where the streak is folded first.
      return this.#write(store, operation, false);
    }
    const result = drive(operation(drive(Transaction.begin(store, this.host, this.#clock()))));
    store.sql.execute('ROLLBACK');
    return result;
  }

  #write<T>(store: SqliteStore, operation: Operation<T>, startsStreak: boolean): T {
    this.#streakIsOpen = false;
    store.sql.hasWritten = false;
    store.sql.execute('BEGIN IMMEDIATE');
    const folded = readMark(store);
    if (folded) foldStreak(this.#home, store, folded, this.#streak);
    this.#streak?.close();
    this.#streak = undefined;

    const tx = drive(Transaction.begin(store, this.host, this.#clock()));
    const result = drive(operation(tx));
    drive(tx.end());
    if (startsStreak && tx.isRoutine && this.#skippedStreaks-- <= 0) this.#streak = new Streak(this.#home, store);
    store.sql.execute('COMMIT');
    store.definitions.endTransaction({ wasUndone: false });
    this.#streakIsOpen = this.#streak !== undefined;

    if (folded) removeJournal(this.#home, folded);
    if (store.sql.hasWritten) this.#bell.ring({ mayWait: tx.isRoutine });
    if (tx.mustSync) this.#sync();
    return result;
  }

  /** `undefined` if nothing was stored, and the operation must run in an ordinary transaction. */
  #writeInStreak<T>(operation: Operation<T>): { result: T } | undefined {
    const streak = this.#streak as Streak;
    try {
      const tx = drive(Transaction.begin(streak, this.host, this.#clock()));
      const result = drive(operation(tx));
      drive(tx.end());
      if (!tx.isRoutine || tx.mustSync || !streak.commit()) return undefined;
      this.#bell.ring({ mayWait: true });
      return { result };
    } catch {
      // A true error comes up again in the ordinary transaction. Tasks that no streak can serve stop us trying.
      if (streak.committed.rows.size === 0) this.#skippedStreaks = STREAKS_SKIPPED_AFTER_A_VAIN_ONE;
      return undefined;
    }
  }

  #open(): SqliteStore {
    this.#home.create();
    this.#database ??= openQueueFile(this.#home.queueFile);
    prepareDatabase(this.#database, this.#home.queueFile);
    markAsMade(this.#home.queueFile);
    this.#store = new SqliteStore(new Statements(this.#database));
    return this.#store;
  }

  // What `synchronous = FULL` would do, but for the commits that need it, and while other writers go on.
  #sync(): void {
    this.#walDescriptor ??= openSync(`${this.#home.queueFile}-wal`, 'r+');
    fdatasyncSync(this.#walDescriptor);
  }

  #explain(error: unknown): unknown {
    const code = resultCodeOf(error);
    const file = this.#home.queueFile;
    if (code === SQLITE_CORRUPT || code === SQLITE_NOTADB || error instanceof SyntaxError) {
      return damagedQueue(file, messageOf(error), { cause: error });
    }
    if (code === undefined && codeOf(error) === undefined) return error;
    const remedy = isBusy(error)
      ? 'Another process has held its lock for a minute: resume or end that process.'
      : 'Check that its folder is writable and its disk has room, or set TASKFORK_HOME.';
    return new StorageError(`The queue ${file} can't be used: ${messageOf(error)}. ${remedy}`, { cause: error });
  }
}

function drive<T>(steps: Steps<T>): T {
  let step = steps.next();
  while (!step.done) step = steps.next(step.value);
  return step.value;
}
