import fs from 'node:fs';
import { dirname } from 'node:path';
import type { SyncAdapter } from 'lowdb';
import { messageOf, StorageError, unlessMissing } from '../common/errors.ts';
import { OWNER_ONLY_FILE, removeFile, syncFolder } from '../common/files.ts';
import { isPlainObject } from '../common/json.ts';
import type { Values } from './values.ts';

/** The file that was used last. Comparing its bytes is far quicker than parsing them, and surer than its times. */
let latest: { path: string; bytes: Buffer; data: Values } | undefined;

/** A lowdb adapter for a file that holds one JSON object. Unlike lowdb's own, it is private and can be synced. */
export class JsonFile implements SyncAdapter<Values> {
  readonly #path: string;
  readonly #isSynced: boolean;

  constructor(path: string, { sync = false } = {}) {
    this.#path = path;
    this.#isSynced = sync;
  }

  /** The content, which the caller must not change. A missing or blank file has no keys. */
  peek(): Values {
    try {
      const bytes = unlessMissing(() => fs.readFileSync(this.#path)) ?? Buffer.alloc(0);
      if (latest?.path !== this.#path || !latest.bytes.equals(bytes)) {
        latest = { path: this.#path, bytes, data: parseObject(bytes) };
      }
      return latest.data;
    } catch (cause) {
      const remedy = 'The file was left as it is: repair it, or move it away.';
      throw new StorageError(`Cannot read ${this.#path}: ${messageOf(cause)}. ${remedy}`, { cause });
    }
  }

  /** The content, for the caller to change. */
  read(): Values {
    const data = this.peek();
    latest = undefined;
    return data;
  }

  /** Only for the holder of the file's lock. All writers share one draft, so those that are killed leave no litter. */
  write(data: Values): void {
    const target = this.realPath();
    const draft = draftFileOf(target);
    const bytes = Buffer.from(`${JSON.stringify(data)}\n`);
    try {
      fs.writeFileSync(draft, bytes, { mode: OWNER_ONLY_FILE, flush: this.#isSynced });
      fs.renameSync(draft, target);
    } catch (error) {
      removeFile(draft);
      throw error;
    }
    if (this.#isSynced) syncFolder(dirname(target));
    latest = { path: this.#path, bytes, data };
  }

  /** Where the path leads, if it is a symbolic link. */
  realPath(): string {
    return unlessMissing(() => fs.realpathSync.native(this.#path)) ?? this.#path;
  }

  remove(): void {
    removeFile(this.#path);
    removeFile(draftFileOf(this.#path));
  }
}

/** The object has no prototype, so `__proto__` is a key like any other. */
function parseObject(bytes: Buffer): Values {
  const data: unknown = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes).trim() || '{}');
  if (!isPlainObject(data)) throw new Error('it does not hold a JSON object');
  return Object.setPrototypeOf(data, null);
}

function draftFileOf(path: string): string {
  return `${path}.draft`;
}
