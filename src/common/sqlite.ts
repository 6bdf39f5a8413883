import { closeSync, existsSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import type { DatabaseSyncInstance } from '@photostructure/sqlite';
import addons from 'node-gyp-build';
import { OWNER_ONLY_FILE } from './files.ts';
import { requireLazily } from './require.ts';
import { withOwnerAccess } from './umask.ts';

export type Database = DatabaseSyncInstance;

let addonFile: string | undefined;

/** The native part of the SQLite package, without the script around it that would cost each process 3 ms. */
export function sqliteAddon(): string {
  addonFile ??= addons.resolve(dirname(requireLazily.resolve('@photostructure/sqlite/package.json')));
  return addonFile;
}

/** Takes another process's answer. Searching costs 2 ms, and variables such as `npm_config_arch` mislead it. */
export function setSqliteAddon(file: string | undefined): void {
  addonFile = file;
}

/** Opens a database that only its owner can read. It never waits for a lock: see `isBusy`. */
export function openDatabase(file: string): Database {
  const { DatabaseSync } = requireLazily(sqliteAddon()) as typeof import('@photostructure/sqlite');
  // Not for a file that exists: closing any descriptor of it would drop this process's locks on it.
  if (!existsSync(file)) closeSync(withOwnerAccess(() => openSync(file, 'a', OWNER_ONLY_FILE)));
  return new DatabaseSync(file);
}

/** SQLite's primary result code, if the error came from SQLite. */
export function resultCodeOf(error: unknown): number | undefined {
  const extended = (error as { errcode?: number } | undefined)?.errcode;
  return extended === undefined ? undefined : extended & 0xff;
}

const SQLITE_BUSY = 5;

/** Whether another process holds the lock. SQLite's own waiting would block the event loop, so callers retry. */
export function isBusy(error: unknown): boolean {
  return resultCodeOf(error) === SQLITE_BUSY;
}
