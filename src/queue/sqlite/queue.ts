import { closeSync, fdatasyncSync, openSync } from 'node:fs';
import { sleep } from '../../common/alarm.ts';
import { codeOf, messageOf, StorageError } from '../../common/errors.ts';
import { type Database, isBusy, openDatabase, resultCodeOf } from '../../common/sqlite.ts';
import { Bell } from '../../home/bell.ts';
import type { Home } from '../../home/home.ts';
import type { Host, Steps } from '../contract.ts';
import type { Queue } from '../queue.ts';
import { type Operation, Transaction } from '../transaction.ts';
import { prepareDatabase } from './schema.ts';
import { SqliteStore } from './store.ts';

const LOCKED_FOR_TOO_LONG_MS = 60_000;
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

  constructor(home: Home, host: Host, clock: () => number = Date.now) {
    this.host = host;
    this.#home = home;
    this.#clock = clock;
    this.#bell = new Bell(home.bellFile);
  }

  read<T>(operation: Operation<T>): Promise<T> {
    return this.#whenUnlocked(operation, false);
  }

  write<T>(operation: Operation<T>): Promise<T> {
    return this.#whenUnlocked(operation, true);
  }

  onChange(listener: () => void): () => void {
    return this.#bell.listen(listener);
  }

  notify(): void {
    this.#bell.ring({ mayWait: true });
  }

  async close(): Promise<void> {
    if (this.#walDescriptor !== undefined) closeSync(this.#walDescriptor);
    this.#database?.close();
    this.#bell.close();
    this.#database = this.#store = this.#walDescriptor = undefined;
  }

  async #whenUnlocked<T>(operation: Operation<T>, isWrite: boolean): Promise<T> {
    for (let waitedMs = 0; ; waitedMs++) {
      try {
        return this.#transact(operation, isWrite);
      } catch (error) {
        if (this.#database?.isTransaction) this.#database.exec('ROLLBACK');
        if (!isBusy(error) || waitedMs > LOCKED_FOR_TOO_LONG_MS) throw this.#explain(error);
      }
      await sleep(1);
    }
  }

  #transact<T>(operation: Operation<T>, isWrite: boolean): T {
    const store = this.#store ?? this.#open();
    store.hasWritten = false;
    store.execute(isWrite ? 'BEGIN IMMEDIATE' : 'BEGIN');
    const tx = drive(Transaction.begin(store, this.host, this.#clock()));
    const result = drive(operation(tx));
    if (isWrite) drive(tx.end());
    store.execute(isWrite ? 'COMMIT' : 'ROLLBACK');

    if (isWrite && store.hasWritten) this.#bell.ring({ mayWait: tx.isRoutine });
    if (isWrite && tx.mustSync) this.#sync();
    return result;
  }

  #open(): SqliteStore {
    this.#home.create();
    this.#database ??= openDatabase(this.#home.queueFile);
    prepareDatabase(this.#database, this.#home.queueFile);
    this.#store = new SqliteStore(this.#database);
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
      const remedy = 'It has been left as it is. Restore it from a backup, or move it away to start an empty queue.';
      return new StorageError(`The queue ${file} is damaged (${messageOf(error)}). ${remedy}`, { cause: error });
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
