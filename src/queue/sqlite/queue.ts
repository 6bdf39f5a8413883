import { closeSync, fdatasyncSync, openSync } from 'node:fs';
import { sleep } from '../../common/alarm.ts';
import { steadyNow } from '../../common/clock.ts';
import { codeOf, messageOf, StorageError } from '../../common/errors.ts';
import { type Database, isBusy, resultCodeOf } from '../../common/sqlite.ts';
import { Bell } from '../../home/bell.ts';
import type { Home } from '../../home/home.ts';
import type { Host, Steps } from '../contract.ts';
import type { Queue, ReadHints, WriteHints } from '../queue.ts';
import { type Operation, Transaction } from '../transaction.ts';
import { type HandedOver, type HandOver, handOver, prolongRush } from '../transitions/hand-over.ts';
import { drive } from './drive.ts';
import { damagedQueue, markAsMade, openQueueFile } from './file.ts';
import { prepareDatabase } from './schema.ts';
import { Statements } from './statements.ts';
import { SqliteStore } from './store.ts';
import { Streaks } from './streaks.ts';

const LOCKED_FOR_TOO_LONG_MS = 60_000;
const LONGEST_PAUSE_MS = 5;
const SPIN_MS = 0.4;
const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;

interface Connection {
  store: SqliteStore;
  streaks: Streaks;
}

/** The queue as one SQLite file. A transaction is synchronous, so no other code runs while it holds the lock. */
export class SqliteQueue implements Queue {
  readonly host: Host;
  readonly #home: Home;
  readonly #clock: () => number;
  readonly #bell: Bell;
  #database: Database | undefined;
  #connection: Connection | undefined;
  #walDescriptor: number | undefined;

  constructor(home: Home, host: Host, clock: () => number = Date.now) {
    this.host = host;
    this.#home = home;
    this.#clock = clock;
    this.#bell = new Bell(home.bellFile);
  }

  read<T>(operation: Operation<T>, hints: ReadHints = {}): Promise<T> {
    return this.#whenUnlocked((connection) => this.#read(connection, operation, hints));
  }

  write<T>(operation: Operation<T>, hints?: WriteHints): Promise<T> {
    return this.#whenUnlocked((connection) => this.#write(connection, operation, hints));
  }

  handOver(request: HandOver): Promise<HandedOver> {
    return this.#whenUnlocked((connection, wasLocked) => {
      const { streaks } = connection;
      const inStreak = request.isRushing && streaks.handOver(request, this.#clock(), wasLocked);
      if (inStreak) this.#bell.ring({ mayWait: true });
      return inStreak || this.#write(connection, (tx) => handOverAndStartStreak(tx, request, streaks));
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
    this.#connection?.streaks.dropOwn();
    this.#database?.close();
    this.#bell.close();
    this.#database = this.#connection = this.#walDescriptor = undefined;
  }

  async #whenUnlocked<T>(use: (connection: Connection, wasLocked: boolean) => T): Promise<T> {
    for (let waitedMs = 0, tries = 0; ; tries++) {
      try {
        return use(this.#connection ?? this.#open(), tries > 0);
      } catch (error) {
        this.#rollBack();
        if (!isBusy(error) || waitedMs > LOCKED_FOR_TOO_LONG_MS) throw this.#explain(error);
      }
      const pauseMs = Math.min(1 + Math.floor(tries / 8), LONGEST_PAUSE_MS);
      waitedMs += pauseMs;
      await sleep(pauseMs);
    }
  }

  #read<T>(connection: Connection, operation: Operation<T>, { mayLag }: ReadHints): T {
    const { store, streaks } = connection;
    store.sql.execute('BEGIN');
    const tx = this.#begin(store);
    const mark = streaks.readMark(tx);
    if (mark && !(mayLag && streaks.isUnderWay(mark))) {
      store.sql.execute('ROLLBACK');
      // An operation that only reads changes nothing by running in a write, where the streak is folded first.
      return this.#write(connection, operation);
    }
    if (mark) prolongRush(tx);
    const result = drive(operation(tx));
    store.sql.execute('ROLLBACK');
    return result;
  }

  #write<T>({ store, streaks }: Connection, operation: Operation<T>, { joinsBackAt = Infinity }: WriteHints = {}): T {
    store.sql.hasWritten = false;
    lock(store);
    // An idle worker wakes while its task is being stored, and is then waiting for the lock.
    if (joinsBackAt < Infinity) this.#bell.ring();
    let tx = this.#begin(store);
    const mark = streaks.readMark(tx);
    const folds = mark && joinsBackAt > mark.priority;
    if (folds) {
      streaks.fold(mark, tx);
      tx = this.#begin(store);
    }
    streaks.dropOwn();

    const result = drive(operation(tx));
    drive(tx.end());
    store.sql.execute('COMMIT');
    store.definitions.endTransaction({ wasUndone: false });

    if (folds) streaks.removeJournal(mark);
    if (store.sql.hasWritten) this.#bell.ring({ mayWait: tx.isRoutine });
    if (tx.mustSync) this.#sync();
    return result;
  }

  #begin(store: SqliteStore): Transaction {
    return drive(Transaction.begin(store, this.host, this.#clock()));
  }

  #rollBack(): void {
    if (this.#database?.isTransaction) this.#database.exec('ROLLBACK');
    if (!this.#connection) return;
    const { store, streaks } = this.#connection;
    store.definitions.endTransaction({ wasUndone: store.sql.hasWritten });
    if (store.sql.hasWritten) streaks.dropOwn();
  }

  #open(): Connection {
    this.#home.create();
    this.#database ??= openQueueFile(this.#home.queueFile);
    prepareDatabase(this.#database, this.#home.queueFile);
    markAsMade(this.#home.queueFile);
    const store = new SqliteStore(new Statements(this.#database));
    this.#connection = { store, streaks: new Streaks(this.#home, store) };
    return this.#connection;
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

function* handOverAndStartStreak(tx: Transaction, request: HandOver, streaks: Streaks): Steps<HandedOver> {
  const handedOver = yield* handOver(tx, request);
  if (request.isRushing && handedOver.next) streaks.start(tx, handedOver.next.task);
  return handedOver;
}

/** Most transactions are over far sooner than the shortest timer, so a lock that is taken is tried again at once. */
function lock({ sql }: SqliteStore): void {
  for (const until = steadyNow() + SPIN_MS; ; ) {
    try {
      sql.execute('BEGIN IMMEDIATE');
      return;
    } catch (error) {
      if (!isBusy(error) || steadyNow() > until) throw error;
    }
  }
}
