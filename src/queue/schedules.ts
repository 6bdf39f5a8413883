// How schedules are stored. The logic that plans them is in src/schedule, which loads only when it is needed.
import type { Steps } from './contract.ts';
import { sortableKey } from './records.ts';
import type { Context, StoredTask, TaskSpec } from './task.ts';
import type { Transaction } from './transaction.ts';

/** As whom runs start. */
export type Owner = Pick<Context, 'environment' | 'host' | 'node' | 'nodeFlags' | 'umask'>;

/** What a schedule file says about all its tasks. */
export interface FileSettings {
  name: string;
  /** Absent for a configuration that was given as an object. */
  path?: string;
  /** Of the text that was read. */
  digest?: string;
  /** The machine's zone as its user saw it, which a manager may see otherwise. */
  localTimezone: string;
  keep: number;
  keepRemoved: boolean;
}

export interface ScheduleFile extends FileSettings {
  /** The host that has the file. */
  host: string;
  /** Where that host keeps the project. */
  root?: string;
  /** Present while managers plan it. It holds the environment. */
  startedBy?: Owner;
  /** Why the file as it is now could not be loaded. */
  problem?: string;
}

export interface Timing {
  /** Without it there is one occurrence. */
  cron?: string;
  timezone: string;
  first?: number;
  last?: number;
  missed: 'once' | 'skip';
}

/** One task of a schedule file. */
export interface Definition {
  identifier: string;
  label?: string;
  description?: string;
  /** What it runs, in a line that is safe to show. */
  handler: string;
  timing: Timing;
  /** Each run, but for its owner. */
  spec: TaskSpec;
}

export interface Schedule extends Definition {
  file: string;
  /** The timing that `next` was worked out for. Absent until the file is first run or started. */
  armedFor?: Timing;
  /** The first occurrence that has not been dealt with. */
  next?: number;
  /** The latest occurrence that has been. */
  planned?: number;
  /** Its key in `scheduleDue`. */
  dueKey?: string;
  /** The ids of its runs, oldest first. Some may have been cleaned. */
  runs: string[];
  /** The ids of the `onFailure` tasks that its runs have led to, likewise. */
  followUps?: string[];
  /** The runs that a caller has yet to report, and that are not pruned meanwhile. */
  awaited?: string[];
  /** It is no longer in its file. */
  removed?: true;
}

const TAG_PREFIX = 'schedule:';

/** With no identifier, the prefix of all the file's keys. */
export const scheduleKey = (file: string, identifier = ''): string => `${JSON.stringify(file)}/${identifier}`;

/** The tag of a schedule's runs. It is their unique key too, so that no two are ever unfinished together. */
export const runTag = (key: string): string => TAG_PREFIX + key;

export const dueKeyOf = (time: number, key: string): string => `${sortableKey(time)}/${key}`;

export const timeOfDueKey = (dueKey: string): number => Number.parseInt(dueKey, 10);

/** Whether a task has left its file and has no history. Users no longer see it, even while it is stored. */
export function isGone({ removed, runs, followUps }: Schedule): boolean {
  return Boolean(removed) && runs.length === 0 && !followUps?.length;
}

export function* firstDueTime(tx: Transaction): Steps<number> {
  const [front] = yield* tx.scan('scheduleDue', { limit: 1 });
  return front ? timeOfDueKey(front[0]) : Infinity;
}

/** If a task that has ended is a schedule's run, has the manager look at that schedule. */
export function noteRunEnded(tx: Transaction, { tag }: StoredTask): void {
  if (!tx.summary.startedFiles || !tag?.startsWith(TAG_PREFIX)) return;
  const key = tag.slice(TAG_PREFIX.length);
  tx.put('scheduleDue', dueKeyOf(0, key), key);
}

/** If a task that has failed is a schedule's run, has that schedule prune its `onFailure` task too. */
export function* noteFollowUp(tx: Transaction, { tag }: StoredTask, followUp: StoredTask): Steps {
  if (!tag?.startsWith(TAG_PREFIX)) return;
  const key = tag.slice(TAG_PREFIX.length);
  const schedule = yield* tx.get('schedule', key);
  if (!schedule) return;
  schedule.followUps = [...(schedule.followUps ?? []), followUp.id];
  tx.put('schedule', key, schedule);
}
