import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { digestOf } from '../common/digest.ts';
import { InvalidInputError, messageOf, StorageError } from '../common/errors.ts';
import { refuse } from '../common/expect.ts';
import { makePrivateFolder } from '../common/files.ts';
import { maskPasswords } from '../common/mask.ts';
import { addressOf, expectMongoUrl } from '../common/mongo-url.ts';

export interface HomeOptions {
  /** The folder for the queue and the logs. By default `TASKFORK_HOME`, or `taskfork` in the user's state directory. */
  home?: string;
  /** A MongoDB URL, for a queue that several hosts share. By default `TASKFORK_QUEUE`. */
  queue?: string;
}

/** The folder that holds a queue's files on this host, and what is where in it. */
export class Home {
  readonly dir: string;
  readonly queueUrl: string | undefined;
  /** Each MongoDB queue has a folder within the home, so that no two queues share a manager or a file. */
  readonly queueDir: string;

  constructor({ home, queue = process.env.TASKFORK_QUEUE }: HomeOptions = {}) {
    if (home !== undefined && (typeof home !== 'string' || !home)) refuse('The home', 'the path of a folder', home);
    if (queue && !/^mongodb(\+srv)?:\/\//.test(queue)) {
      throw new InvalidInputError(
        `The queue must be a mongodb:// or mongodb+srv:// URL, but it is "${maskPasswords(String(queue))}". Leave it unset for the local queue.`,
      );
    }
    this.dir = resolve(home ?? (process.env.TASKFORK_HOME || defaultDir()));
    this.queueUrl = queue ? expectMongoUrl(queue, 'The queue') : undefined;
    this.queueDir = this.queueUrl ? join(this.dir, 'queues', digestOf(addressOf(this.queueUrl))) : this.dir;
  }

  get queueFile(): string {
    return this.path('queue.sqlite');
  }

  get journalsDir(): string {
    return this.path('journals');
  }

  get bellFile(): string {
    return this.path('bell');
  }

  /** What the manager and the workers print outside any task. */
  get ownLog(): string {
    return this.path('taskfork.log');
  }

  logFile(name: string): string {
    return `${this.queueDir}/logs/${name}.log`;
  }

  path(...parts: string[]): string {
    return join(this.queueDir, ...parts);
  }

  /** The variables that lead another process to this home. An empty one counts as unset. */
  get variables(): Record<string, string> {
    return { TASKFORK_HOME: this.dir, TASKFORK_QUEUE: this.queueUrl ?? '' };
  }

  create(): void {
    if (existsSync(this.bellFile)) return;
    try {
      makePrivateFolder(this.dir);
      // A folder that already holds other things is not ours to lock. Each file of ours is private anyway.
      if (readdirSync(this.dir).length === 0) chmodSync(this.dir, 0o700);
      if (this.queueUrl) makePrivateFolder(this.queueDir);
    } catch (error) {
      throw this.unusable(error);
    }
  }

  unusable(cause: unknown): StorageError {
    const remedy = 'Check that it is a writable folder on a disk with room, or set TASKFORK_HOME.';
    return new StorageError(`The home ${this.dir} can't be used: ${messageOf(cause)}. ${remedy}`, { cause });
  }
}

function defaultDir(): string {
  const state = process.env.XDG_STATE_HOME;
  return join(state && isAbsolute(state) ? state : join(homedir(), '.local', 'state'), 'taskfork');
}

const DEFAULT_IDLE_MS = 10_000;

/** How long the manager and the workers stay with nothing to do. */
export function idleTime(): number {
  const text = process.env.TASKFORK_IDLE_MS;
  if (!text) return DEFAULT_IDLE_MS;
  return Number(text) >= 0 ? Number(text) : refuse('TASKFORK_IDLE_MS', 'a number of milliseconds', text);
}
