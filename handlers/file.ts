import { removeFile } from '../src/common/files.ts';
import type { Untyped } from '../src/common/types.ts';
import { FileLogHandler } from '../src/handler/file-log-handler.ts';
import type { HandlerOptions } from '../src/handler/handler.ts';
import { expectHandlerOptions } from '../src/handler/options.ts';
import { expectPath, taskFile } from '../src/handler/paths.ts';
import { SharedJson } from '../src/handler/shared-json.ts';
import { copyValues, pickValue, type Values } from '../src/handler/values.ts';

export interface FileHandlerOptions extends HandlerOptions {
  /** The folder for the tasks' files. It is made at the first write. */
  dir: string | URL;
}

/** Keeps a task's log in `<dir>/<id>.log`, and its values in `<dir>/<id>.json`. */
export class FileHandler extends FileLogHandler<{ dir: string }> {
  static readonly builtIn = 'file';

  constructor(options: FileHandlerOptions) {
    expectHandlerOptions(options, ['dir'], new.target);
    super({ ...options, dir: expectPath(options.dir, 'The dir option') });
  }

  logFile(): string {
    return taskFile(this.options.dir, this.getTaskId(), 'log');
  }

  override async setValues(values: Values): Promise<void> {
    const copy = copyValues(values);
    await this.#valuesFile().update((stored) => Object.assign(stored, copy));
  }

  async get(key?: string, fallback?: unknown): Promise<Untyped> {
    return pickValue(await this.#valuesFile().read(), key, fallback);
  }

  override async remove(): Promise<void> {
    await this.#valuesFile().remove();
    removeFile(this.logFile());
  }

  #valuesFile(): SharedJson {
    return new SharedJson(taskFile(this.options.dir, this.getTaskId(), 'json'));
  }
}
