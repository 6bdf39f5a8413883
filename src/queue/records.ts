import type { Status } from '../common/types.ts';
import type { ProcessId } from '../process/identity.ts';
import type { Schedule, ScheduleFile } from './schedules.ts';
import type { StoredTask } from './task.ts';

export type Counts = Record<Status, number>;

export function zeroCounts(): Counts {
  return { pending: 0, processing: 0, retrying: 0, completed: 0, failed: 0, cancelled: 0 };
}

export function countUnfinished(counts: Counts): number {
  return counts.pending + counts.processing + counts.retrying;
}

/** A running task that waits for others, and lets them use its slot. */
export interface Lender {
  id: string;
  host: string;
  /** The group whose slot it holds. */
  group?: string;
  awaits: string[];
  borrower?: string;
}

/** A process that follows `events()`. Changes are recorded only while there is one. */
interface Watcher {
  id: string;
  /** The last change that it has seen. */
  cursor: number;
  until: number;
}

/** What every transaction needs. There is one. */
export interface Summary {
  lastSeq: number;
  current: Counts;
  totals: { completed: number; failed: number; cancelled: number; retried: number; executionTime: number };
  /** Slots on each host, if not the default. */
  concurrency?: number;
  paused?: boolean;
  /** Slots in use, for each host. */
  busy: { host: string; slots: number }[];
  openGroups: number;
  /** Handlers that have yet to learn of a status. */
  uncopied: number;
  lenders: Lender[];
  watchers: Watcher[];
  lastChange: number;
  /** Hosts that have joined a shared queue. */
  members?: number;
  /** Schedule files that managers plan. */
  startedFiles?: number;
  /** A worker that is going through a line faster than it could with company. See hand-over.ts. */
  rush?: { task: string; line: string; host: string; until: number };
  /** Releases of one environment that its own record does not show yet. */
  released?: { environment: string; count: number };
}

export function emptySummary(): Summary {
  return {
    lastSeq: 0,
    current: zeroCounts(),
    totals: { completed: 0, failed: 0, cancelled: 0, retried: 0, executionTime: 0 },
    busy: [],
    openGroups: 0,
    uncopied: 0,
    lenders: [],
    watchers: [],
    lastChange: 0,
  };
}

export interface Group {
  name: string;
  concurrency?: number;
  paused?: boolean;
  current: Counts;
  /** Its own slots in use. */
  busy: number;
  /** Tasks in its own line. */
  waiting: number;
  /** Whether it has an `openGroup` record. */
  listed?: boolean;
}

export interface Lock {
  holder?: string;
  /** For each group with tasks that want the lock, the one that has been let into a ready line. */
  contenders: { group: string; front?: string }[];
}

export interface EnvironmentUse {
  host: string;
  users: number;
  keepUntil: number;
}

/** A host that has joined a shared queue. */
export interface Member {
  id: string;
  name: string;
  groups?: readonly string[];
  defaultSlots: number;
  joinedAt: number;
}

/** Everything that a queue stores beside tasks, by kind. Each kind is an ordered map from text to JSON. */
export interface Records {
  summary: Summary;
  group: Group;
  /** Groups with a free slot of their own, and a task for it. */
  openGroup: true;
  lock: Lock;
  /** The unfinished task that has a unique key. */
  unique: string;
  /** Keyed `task/dependant`. The dependant's id. */
  dependant: string;
  environment: EnvironmentUse;
  /** Keyed `host/time/environment`: when to look whether it can be dropped. */
  environmentExpiry: string;
  /** Keyed by the task: a handler that has yet to learn of a status, and which host and process is telling it. */
  uncopied: { id: string; host: string; since: number; copier?: ProcessId };
  /** Keyed by its id. */
  member: Member;
  /** Keyed by a host: the latest time at which a task from its `run()` is due. */
  lastDirectRun: number;
  /** Keyed by its number. */
  change: StoredTask;
  /** Keyed by its name. */
  scheduleFile: ScheduleFile;
  schedule: Schedule;
  /** Keyed `time/schedule`: when a manager must look at it. The schedule's key. */
  scheduleDue: string;
}

/** Kinds that hold users' JSON, which stays text: large params and results, and the default handler's values. */
export type TextKind = 'payload' | 'value';

/** A whole number as a key that sorts like the number. */
export function sortableKey(number: number): string {
  return String(Math.ceil(number)).padStart(16, '0');
}
