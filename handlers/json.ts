import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { StorageError } from '../src/common/errors.ts';
import { removeFile } from '../src/common/files.ts';
import { isPlainObject } from '../src/common/json.ts';
import type { Untyped } from '../src/common/types.ts';
import { FileLogHandler } from '../src/handler/file-log-handler.ts';
import type { HandlerOptions } from '../src/handler/handler.ts';
import { expectHandlerOptions } from '../src/handler/options.ts';
import { expectPath, taskFile } from '../src/handler/paths.ts';
import { SharedJson } from '../src/handler/shared-json.ts';
import { copyValues, pickValue, type Values } from '../src/handler/values.ts';

export interface JsonHandlerOptions extends HandlerOptions {
  /** The lowdb file. It and its folder are made at the first write. */
  file: string | URL;
}

/** Keeps the values of all tasks in one lowdb file, under their ids, and each log beside it in `<id>.log`. */
export class JsonHandler extends FileLogHandler<{ file: string }> {
  static readonly builtIn = 'json';

  readonly #database = new SharedJson(this.options.file, { sync: true });

  constructor(options: JsonHandlerOptions) {
    expectHandlerOptions(options, ['file'], new.target);
    super({ ...options, file: expectPath(options.file, 'The file option') });
  }

  logFile(): string {
    return taskFile(dirname(this.options.file), this.getTaskId(), 'log');
  }

  override async setValues(values: Values): Promise<void> {
    const id = this.getTaskId();
    const copy = copyValues(values);
    await this.#database.update((tasks) => {
      tasks[id] = Object.assign(this.#valuesIn(tasks), copy);
    });
  }

  async get(key?: string, fallback?: unknown): Promise<Untyped> {
    return pickValue(this.#valuesIn(await this.#database.read()), key, fallback);
  }

  override async remove(): Promise<void> {
    const id = this.getTaskId();
    if (existsSync(this.options.file)) await this.#database.update((tasks) => delete tasks[id]);
    removeFile(this.logFile());
  }

  #valuesIn(tasks: Values): Values {
    const values: unknown = tasks[this.getTaskId()] ?? {};
    // With no prototype, `__proto__` is a key like any other.
    if (isPlainObject(values)) return Object.setPrototypeOf(values, null);
    throw new StorageError(
      `"${this.getTaskId()}" in ${this.options.file} is not an object of values. Repair the file.`,
    );
  }
}
