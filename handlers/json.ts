import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { removeFile } from '../src/common/files.ts';
import type { Untyped } from '../src/common/types.ts';
import { FileLogHandler } from '../src/handler/file-log-handler.ts';
import type { HandlerOptions } from '../src/handler/handler.ts';
import { expectHandlerOptions } from '../src/handler/options.ts';
import { expectPath, taskFile } from '../src/handler/paths.ts';
import { SharedJson } from '../src/handler/shared-json.ts';
import { copyValues, expectValueKey, pickValue, type Values } from '../src/handler/values.ts';

export interface JsonHandlerOptions extends HandlerOptions {
  /** The lowdb file. It and its folder are made at the first write. */
  file: string | URL;
}

/** Keeps the values of all tasks in one lowdb file, under their ids, and each log beside it in `<id>.log`. */
export class JsonHandler extends FileLogHandler<{ file: string }> {
  static readonly builtIn = 'json';

  readonly #database = new SharedJson(this.options.file, { sync: true });

  constructor(options: JsonHandlerOptions) {
    expectHandlerOptions(options, ['file']);
    super({ ...options, file: expectPath(options.file, 'The file option') });
  }

  logFile(): string {
    return taskFile(dirname(this.options.file), this.getTaskId(), 'log');
  }

  async set(key: string, value: unknown): Promise<void> {
    await this.setValues({ [expectValueKey(key)]: value });
  }

  override async setValues(values: Values): Promise<void> {
    const id = this.getTaskId();
    const copy = copyValues(values);
    await this.#database.update((tasks) => {
      tasks[id] ??= {};
      // Not assigned, because assigning to the key `__proto__` would store nothing.
      Object.defineProperties(tasks[id], Object.getOwnPropertyDescriptors(copy));
    });
  }

  async get(key?: string, fallback?: unknown): Promise<Untyped> {
    const tasks = await this.#database.read();
    return pickValue(tasks[this.getTaskId()] ?? {}, key, fallback);
  }

  override async remove(): Promise<void> {
    const id = this.getTaskId();
    if (existsSync(this.options.file)) await this.#database.update((tasks) => delete tasks[id]);
    removeFile(this.logFile());
  }
}
