import { type Database, isBusy, openDatabase } from '../common/sqlite.ts';

/**
 * A lock between processes that the kernel frees when its holder dies.
 * Node has no flock, so it is SQLite's write lock on an empty database.
 */
export class FileLock {
  readonly #database: Database;

  constructor(file: string) {
    this.#database = openDatabase(file);
  }

  tryAcquire(): boolean {
    try {
      this.#database.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
      return true;
    } catch (error) {
      if (isBusy(error)) return false;
      throw error;
    }
  }

  /** Releases the lock, if it is held, and closes its file. */
  close(): void {
    this.#database.close();
  }
}
