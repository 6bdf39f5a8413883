import type { ErrorRecord } from '../common/error-record.ts';
import type { Status } from '../common/types.ts';
import type { ProcessId } from '../process/identity.ts';
import type { HandlerRef, WorkRef } from '../work/reference.ts';

/** Where and as whom a task runs. Stored tasks may share one, so it is replaced and never changed. */
export interface Context {
  /** Tasks with the same key may run in the same worker. */
  workerKey: string;
  /** The submitter's host. */
  host: string;
  /** Names the file on that host which holds the submitter's environment. HTTP requests need none. */
  environment?: string;
  /** The `env` option. */
  env?: Record<string, string>;
  /** A .env file that is read when an attempt starts, so that its secrets are stored nowhere else. */
  envFile?: string;
  cwd: string;
  /** The submitter's directory, if the `cwd` option names another. */
  submittedFrom?: string;
  node: string;
  nodeFlags?: string[];
  /** The submitter's. Without one, the task gets the manager's. */
  umask?: number;
}

export interface RetryPolicy {
  attempts: number;
  delay: number;
  multiplier: number;
  maxDelay?: number;
}

/** A task as it is submitted, apart from its id. */
export interface TaskSpec {
  name: string;
  work: WorkRef;
  /** JSON. In a stored task, read it with `loadPayload`. */
  params?: string;
  context: Context;
  /** On a shared queue, where its submitter keeps the project. See localize.ts. */
  root?: string;
  priority: number;
  handler?: HandlerRef;
  group?: string;
  batch?: string;
  delay?: number;
  runAt?: number;
  retry?: RetryPolicy;
  repeat?: { every: number; times?: number };
  onFailure?: TaskSpec;
  timeout?: number;
  lock?: string;
  unique?: string;
  after?: string[];
  /** Gets a worker of its own. */
  isolate?: true;
  /** Came from `run()`: it starts on the submitter's host, and needs no slot. */
  direct?: true;
  /** The work is a class that nobody has loaded yet, so its own attempts and lock are still unknown. */
  unseen?: true;
  /** Once completed, the task is removed after this long. */
  keepFor?: number;
  /** Marks the tasks that a feature made, such as a schedule, so that it can tell them from others. */
  tag?: string;
}

/** What an attempt occupies. */
export type Slot = { of: 'host' } | { of: 'group'; group: string } | { of: 'lender'; lender: string };

export interface StopRequest {
  reason: 'cancel' | 'timeout';
  /** Why, for the task's error. */
  message: string;
  signal: NodeJS.Signals;
  /** When SIGKILL follows. */
  killAt: number;
}

/** The right to run an attempt, and to finish it. */
export interface Claim {
  holder: ProcessId;
  host: string;
  slot?: Slot;
  /** On a shared queue, how long it lasts after its start or its holder's last renewal. */
  leaseMs?: number;
  /** The process of a command. */
  command?: ProcessId;
  stop?: StopRequest;
}

export interface AttemptRecord {
  pid: number;
  host: string;
  startedAt: number;
  endedAt?: number;
  exitCode?: number;
  signal?: string;
  error?: ErrorRecord;
}

export interface StoredTask extends TaskSpec {
  id: string;
  /** The order of submission. */
  seq: number;
  status: Status;
  createdAt: number;
  runAt: number;
  /** Attempts of this occurrence. */
  attempts: number;
  /** All the claims it ever had. This number identifies the latest. */
  claims: number;
  /** Present exactly while it is processing. */
  claim?: Claim;
  /** The line that it waits in, ordered by rank and then seq. See lines.ts. */
  line?: string;
  rank?: number;
  /** How many of the tasks in `after` have yet to complete. */
  blockers?: number;
  hasDependants?: true;
  /** The first and last seq of the group dispatch that its failure cancels. */
  failsWith?: [first: number, last: number];
  /** Occurrences that have ended, for a task that repeats. */
  occurrences?: number;
  occurrenceStartedAt?: number;
  wasRetried?: true;
  latest?: AttemptRecord;
  earlier?: AttemptRecord[];
  percent?: number;
  /** JSON. Read it with `loadPayload`. */
  result?: string;
  error?: ErrorRecord;
  warning?: string;
  completedAt?: number;
  /** The name of its log in the home, once it has one. */
  logName?: string;
  /** The log's file is the worker's, which takes it back if it is still empty when the attempt ends. */
  logIsOnLoan?: true;
  hasValues?: true;
  /** With a handler of its own, this grows at each change of status. */
  revision?: number;
  /** Its handler has yet to learn of its latest status. */
  uncopied?: true;
  /** It is being cleaned, and can't be retried. */
  doomed?: true;
}

/** Names one attempt. A transition that is given a stale one changes nothing. */
export interface AttemptId {
  id: string;
  claims: number;
}

export type RunningTask = StoredTask & { claim: Claim; latest: AttemptRecord };

export function isAttempt(task: StoredTask | undefined, attempt: AttemptId): task is RunningTask {
  return task?.claim !== undefined && task.claims === attempt.claims;
}

export function maxAttemptsOf(task: TaskSpec): number {
  return task.retry?.attempts ?? 1;
}

export const DEFAULT_RETRY: RetryPolicy = { attempts: 3, delay: 1000, multiplier: 2 };
export const DEFAULT_STOP = { signal: 'SIGTERM', grace: 5000 } as const;
