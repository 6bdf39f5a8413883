import type { Awaitable, Status } from '../common/types.ts';
import type { StoredTask } from './task.ts';

/** The format of stored data. A change to it needs a migration. */
export const FORMAT_VERSION = 1;

/** Sorts after any text that can follow a prefix. */
export const LAST_CHARACTER = '\u{10ffff}';

export interface TaskFilter {
  status?: Status;
  group?: string;
  batch?: string;
  name?: string;
}

/** The ways to look tasks up. A store answers each from an index. */
export type TaskQuery =
  /** In any order, without the unknown ones. */
  | { by: 'ids'; ids: readonly string[] }
  | { by: 'idPrefix'; prefix: string; limit: number }
  /** The front of a line, by rank and then seq. With `groups`, only their tasks. */
  | { by: 'line'; line: string; limit: number; groups?: readonly string[] }
  /** By seq, strictly between `above` and `below`. A filter with a group has a status too. */
  | { by: 'seq'; filter: TaskFilter; above: number; below: number; newestFirst: boolean; limit: number };

/** Storage within one transaction. It holds no policy. Reads see the transaction's earlier writes. */
export interface Store {
  findTasks(query: TaskQuery): Awaitable<StoredTask[]>;
  insertTask(task: StoredTask): Awaitable<void>;
  updateTask(task: StoredTask): Awaitable<void>;
  deleteTask(task: StoredTask): Awaitable<void>;
  get(key: string): Awaitable<string | undefined>;
  /** `undefined` deletes. */
  put(key: string, text: string | undefined): Awaitable<void>;
  /** The entries whose keys start with the prefix and sort after `after`, in order. */
  scan(prefix: string, after: string, limit: number): Awaitable<[key: string, text: string][]>;
}

/**
 * Logic that reads and writes a store, and does nothing else. It yields what the store returned, and its driver hands
 * that back: at once for SQLite, awaited for MongoDB. So each transition is written once, and may be run again.
 */
export type Steps<T = void> = Generator<unknown, T, unknown>;

/** The machine that a queue is used from. */
export interface Host {
  /** Tells hosts apart. All that share a SQLite queue are one host. */
  id: string;
  name: string;
  defaultSlots: number;
  /** The only groups that it serves. */
  groups?: readonly string[];
  /** It shares its queue and has not joined it, so it takes queued tasks only while no host has. */
  isGuest?: boolean;
  /** Where it keeps the project's code, if it has said so. */
  root?: string;
  /** The folder that the paths in its submissions are moved from, on a host with a root. */
  sourceRoot?: string;
  /** How long its claims last unless they are renewed. Absent where all claims are on one host. */
  leaseMs?: number;
}
