import { existsSync, statSync } from 'node:fs';
import { StorageError } from '../../common/errors.ts';
import { appendToFile, removeFile } from '../../common/files.ts';
import { type Database, openDatabase } from '../../common/sqlite.ts';

// To SQLite an empty file is a new database. This mark tells one that is being created from one that was emptied.
const markOf = (file: string): string => `${file}-made`;
const sizeOf = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.size;

export function openQueueFile(file: string): Database {
  const size = sizeOf(file);
  if (size === undefined) removeFile(markOf(file));
  // Another process may have made the tables and the mark since the first look.
  if (size === 0 && existsSync(markOf(file)) && sizeOf(file) === 0) throw damagedQueue(file, 'it has been emptied');
  return openDatabase(file);
}

/** Call this once the file has its tables. */
export function markAsMade(file: string): void {
  if (!existsSync(markOf(file))) appendToFile(markOf(file), '');
}

export function damagedQueue(file: string, how: string, options?: ErrorOptions): StorageError {
  const remedy = 'It has been left as it is. Restore it from a backup, or move it away to start an empty queue.';
  return new StorageError(`The queue ${file} is damaged (${how}). ${remedy}`, options);
}
