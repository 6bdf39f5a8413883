import { closeSync, fdatasyncSync, openSync } from 'node:fs';
import { sleep } from '../../common/alarm.ts';
import { codeOf, messageOf, StorageError } from '../../common/errors.ts';
import { type Database, isBusy, resultCodeOf } from '../../common/sqlite.ts';
import { Bell } from '../../home/bell.ts';
import type { Home } from '../../home/home.ts';
import type { Host } from '../contract.ts';
import type { Queue, ReadHints } from '../queue.ts';
import { type Operation, Transaction } from '../transaction.ts';
import { type HandedOver, type HandOver, handOver } from '../transitions/hand-over.ts';
import { replay } from '../transitions/relay.ts';
import { drive } from './drive.ts';
import { damagedQueue, markAsMade, openQueueFile } from './file.ts';
import { prepareDatabase } from './schema.ts';
import { Statements } from './statements.ts';
import { SqliteStore } from './store.ts';
import { endStreak, readMark, removeJournal, Streak, type StreakMark } from './streak.ts';

const LOCKED_FOR_TOO_LONG_MS = 60_000;
const LONGEST_PAUSE_MS = 5;
const LONGEST_LAG_MS = 35;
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

  write<T>(operation: Operation<T>): Promise<T> {
    return this.#whenUnlocked((store) => this.#write(store, operation));
  }

  handOver(request: HandOver): Promise<HandedOver> {
    return this.#whenUnlocked((store) => this.#handOverInStreak(request) ?? this.#handOver(store, request));
  }

  onChange(listener: () => void): () => void {
    return this.#bell.listen(listener);
  }

  notify(): void {
    this.#bell.ring({ mayWait: true });
  }

  async close(): Promise<void> {
    if (this.#walDescriptor !== undefined) closeSync(this.#walDescriptor);
    this.#takeStreak();
    this.#database?.close();
    this.#bell.close();
    this.#database = this.#store = this.#walDescriptor = undefined;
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
      return this.#write(store, operation);
    }
    const result = drive(operation(this.#begin(store)));
    store.sql.execute('ROLLBACK');
    return result;
  }

  #write<T>(store: SqliteStore, operation: Operation<T>, beforeCommit?: (tx: Transaction, result: T) => void): T {
    store.sql.hasWritten = false;
    store.sql.execute('BEGIN IMMEDIATE');
    const folded = this.#foldStreak(store);
    const tx = this.#begin(store);
    const result = drive(operation(tx));
    drive(tx.end());
    beforeCommit?.(tx, result);
    store.sql.execute('COMMIT');
    store.definitions.endTransaction({ wasUndone: false });

    if (folded) removeJournal(this.#home, folded);
    if (store.sql.hasWritten) this.#bell.ring({ mayWait: tx.isRoutine });
    if (tx.mustSync) this.#sync();
    return result;
  }

  #begin(store: SqliteStore): Transaction {
    return drive(Transaction.begin(store, this.host, this.#clock()));
  }

  #handOver(store: SqliteStore, request: HandOver): HandedOver {
    let streak: Streak | undefined;
    try {
      const handedOver = this.#write(
        store,
        (tx) => handOver(tx, request),
        (tx, { next }) => {
          if (request.isRushing && next && this.#skippedStreaks-- <= 0)
            streak = new Streak(this.#home, store, tx, next.task);
        },
      );
      this.#streak = streak;
      return handedOver;
    } catch (error) {
      streak?.close();
      throw error;
    }
  }

  #handOverInStreak(request: HandOver): HandedOver | undefined {
    const streak = request.isRushing ? this.#streak : undefined;
    const handedOver = streak?.handOver(request, this.#clock());
    if (handedOver) this.#bell.ring({ mayWait: true });
    // Tasks that no streak can serve stop us trying.
    else if (streak?.relays.length === 0 && streak.isOpen) this.#skippedStreaks = STREAKS_SKIPPED_AFTER_A_VAIN_ONE;
    return handedOver;
  }

  /** Brings the tables up to date with any process's streak, and gives that one's mark. */
  #foldStreak(store: SqliteStore): StreakMark | undefined {
    const own = this.#takeStreak();
    const mark = readMark(store);
    if (!mark) return undefined;
    const { relays, followers = [] } = endStreak(this.#home, store, mark, own);
    const tx = this.#begin(store);
    tx.remember(followers);
    drive(replay(tx, relays));
    drive(tx.end());
    return mark;
  }

  #takeStreak(): Streak | undefined {
    const streak = this.#streak;
    this.#streak = undefined;
    streak?.close();
    return streak;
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
