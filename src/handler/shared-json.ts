import { dirname, join } from 'node:path';
import { sleep } from '../common/alarm.ts';
import { steadyNow } from '../common/clock.ts';
import { messageOf, StorageError } from '../common/errors.ts';
import { makePrivateFolder } from '../common/files.ts';
import { requireLazily } from '../common/require.ts';
import { FileLock } from '../process/file-lock.ts';
import { JsonFile } from './json-file.ts';
import type { Values } from './values.ts';

type Change = (data: Values) => void;

const LOCK_NAME = '.taskfork.lock';
const LOCK_PATIENCE_MS = 60_000;
const EXIT_PATIENCE_MS = 1000;
const MAX_RETRY_MS = 8;

/** The changes that wait for each file's next rewrite, from every handler in this process. */
const batches = new Map<string, { file: SharedJson; changes: Change[]; written: Promise<void> }>();

/** A lowdb file that many processes change. Each rewrite reads it anew under a lock, so no change is lost. */
export class SharedJson {
  readonly #path: string;
  readonly #file: JsonFile;

  constructor(path: string, options?: { sync: boolean }) {
    this.#path = path;
    this.#file = new JsonFile(path, options);
  }

  /** The content, which the caller must not change. It needs no lock, because a rewrite replaces the file in one step. */
  async read(): Promise<Values> {
    await this.#earlierChanges();
    return this.#file.peek();
  }

  /** Resolves once the change is in the file. Changes that are made together share one rewrite. */
  update(change: Change): Promise<void> {
    let batch = batches.get(this.#path);
    if (!batch) {
      const changes: Change[] = [];
      if (batches.size === 0) process.on('exit', SharedJson.#writeAllNow);
      batch = { file: this, changes, written: this.#writeSoon(changes) };
      batches.set(this.#path, batch);
    }
    batch.changes.push(change);
    return batch.written;
  }

  async remove(): Promise<void> {
    await this.#earlierChanges();
    this.#file.remove();
  }

  /** Their failure is reported to those who made them. */
  async #earlierChanges(): Promise<void> {
    await batches.get(this.#path)?.written.catch(() => {});
  }

  async #writeSoon(changes: Change[]): Promise<void> {
    const deadline = steadyNow() + LOCK_PATIENCE_MS;
    try {
      await new Promise(setImmediate);
      for (let tries = 1; !this.#tryWrite(changes); tries++) {
        if (steadyNow() > deadline) throw new Error(`a stopped process seems to hold ${LOCK_NAME} beside it`);
        await sleep(Math.random() * Math.min(tries, MAX_RETRY_MS));
      }
    } catch (cause) {
      if (cause instanceof StorageError) throw cause;
      throw new StorageError(`Cannot write ${this.#path}: ${messageOf(cause)}.`, { cause });
    } finally {
      batches.delete(this.#path);
      if (batches.size === 0) process.off('exit', SharedJson.#writeAllNow);
    }
  }

  /** So that `process.exit()` straight after a write that was not awaited loses nothing. */
  static #writeAllNow(): void {
    const deadline = steadyNow() + EXIT_PATIENCE_MS;
    for (const { file, changes } of batches.values()) {
      try {
        while (!file.#tryWrite(changes) && steadyNow() < deadline);
      } catch (error) {
        process.stderr.write(`taskfork: values were lost at exit: ${messageOf(error)}\n`);
      }
    }
  }

  /** Synchronous, so that the lock is never held while a task's own code runs. */
  #tryWrite(changes: Change[]): boolean {
    const { LowSync } = requireLazily('lowdb') as typeof import('lowdb');
    const folder = dirname(this.#file.realPath());
    makePrivateFolder(folder);
    const lock = new FileLock(join(folder, LOCK_NAME));
    try {
      if (!lock.tryAcquire()) return false;
      const database = new LowSync(this.#file, {});
      database.read();
      for (const change of changes) change(database.data);
      database.write();
      // A worker runs exit listeners early, and the write that was under way then comes here again.
      changes.length = 0;
      return true;
    } finally {
      lock.close();
    }
  }
}
