import { StorageError } from '../../common/errors.ts';
import type { Database } from '../../common/sqlite.ts';
import type { Status } from '../../common/types.ts';
import { FORMAT_VERSION } from '../contract.ts';

/** In this order the last completed task, the running ones and the first pending one share a page of the index. */
export const STATUS_CODES: Record<Status, number> = {
  cancelled: 0,
  failed: 1,
  completed: 2,
  processing: 3,
  pending: 4,
  retrying: 5,
};

// Every index ends in seq, which is the rowid.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS tasks (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, batch TEXT, "group" TEXT,
    definition INTEGER NOT NULL, status INTEGER NOT NULL, line TEXT, rank INTEGER, json TEXT NOT NULL
  );
  CREATE INDEX IF NOT EXISTS by_line ON tasks (line, rank) WHERE line IS NOT NULL;
  CREATE INDEX IF NOT EXISTS by_status ON tasks (status);
  CREATE INDEX IF NOT EXISTS by_name ON tasks (name);
  CREATE INDEX IF NOT EXISTS by_batch ON tasks (batch) WHERE batch IS NOT NULL;
  CREATE INDEX IF NOT EXISTS by_group ON tasks ("group", status) WHERE "group" IS NOT NULL;
  CREATE TABLE IF NOT EXISTS definitions (id INTEGER PRIMARY KEY AUTOINCREMENT, json TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS records (key TEXT NOT NULL UNIQUE, text TEXT NOT NULL);
  PRAGMA user_version = ${FORMAT_VERSION};
`;

/** Checks the format, and makes the tables in a new file. It can be run again after a busy error. */
export function prepareDatabase(database: Database, file: string): void {
  const { user_version: version } = database.prepare('PRAGMA user_version').get() as { user_version: number };
  if (version > FORMAT_VERSION) {
    throw new StorageError(
      `The queue ${file} has format ${version}, and this taskfork reads up to format ${FORMAT_VERSION}. Upgrade taskfork.`,
    );
  }
  if (version === 0) {
    // Whole pages are written. Smaller ones than this slow a batch, and larger ones a single transition.
    database.exec(`PRAGMA page_size = 2048; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; ${SCHEMA} COMMIT`);
  }
  // Commits that must survive a power cut are synced after the lock is released: see SqliteQueue.
  database.exec('PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 1000; PRAGMA journal_size_limit = 16777216');
}
