import type { ErrorRecord } from '../common/error-record.ts';
import { maskPasswords } from '../common/mask.ts';
import { isFinal, isWaiting, type Status, type Untyped } from '../common/types.ts';
import type { WorkRef } from '../work/reference.ts';
import type { Steps } from './contract.ts';
import { loadPayload } from './payloads.ts';
import { type AttemptRecord, maxAttemptsOf, type StoredTask } from './task.ts';
import type { Transaction } from './transaction.ts';
import { DELAYED_LINE, isReady, SHARED_LINE } from './transitions/lines.ts';

/** What a task runs. Passwords in URLs and the values of headers are masked. */
export type WorkSummary =
  | { kind: 'module'; module: string; export: string }
  | { kind: 'function'; script: string }
  | { kind: 'command'; command: string[] }
  | { kind: 'shell'; shell: string }
  | { kind: 'http'; url: string; method: string; headers: Record<string, string> };

export interface AttemptSummary {
  pid: number;
  host: string;
  startedAt: number;
  endedAt: number | null;
  exitCode: number | null;
  signal: string | null;
  error: ErrorRecord | null;
}

/** A task as users see it. What does not apply is `null`. */
export interface StatusRecord<Result = Untyped> {
  id: string;
  name: string;
  work: WorkSummary;
  /** Left out of lists. */
  params?: Untyped;
  cwd: string;
  status: Status;
  priority: number;
  group: string | null;
  batch: string | null;
  attempts: number;
  maxAttempts: number;
  percent: number | null;
  pid: number | null;
  host: string | null;
  createdAt: number;
  runAt: number;
  startedAt: number | null;
  completedAt: number | null;
  executionTime: number | null;
  result: Result | null;
  exitCode: number | null;
  signal: string | null;
  error: ErrorRecord | null;
  /** Why a task that is pending or retrying has not started. */
  waitingFor: string | null;
  /** Trouble beside the outcome, such as a handler that could not be reached. */
  warning: string | null;
  /** For a task that repeats: its settings, and how many occurrences have ended. */
  repeat: { every: number; times: number | null; done: number } | null;
  /** The latest attempts, oldest first. */
  history: AttemptSummary[];
}

export function* statusRecordOf(tx: Transaction, task: StoredTask, { withParams = false } = {}): Steps<StatusRecord> {
  const { latest, repeat } = task;
  const waits = isWaiting(task.status);
  const record: StatusRecord = {
    id: task.id,
    name: maskPasswords(task.name),
    work: summarizeWork(task.work),
    cwd: task.context.cwd,
    status: task.status,
    priority: task.priority,
    group: task.group ?? null,
    batch: task.batch ?? null,
    attempts: task.attempts,
    maxAttempts: maxAttemptsOf(task),
    percent: task.percent ?? null,
    pid: waits ? null : (latest?.pid ?? null),
    host: latest?.host ?? null,
    createdAt: task.createdAt,
    runAt: task.runAt,
    startedAt: latest?.startedAt ?? null,
    completedAt: task.completedAt ?? null,
    executionTime: isFinal(task.status) && latest?.endedAt ? latest.endedAt - latest.startedAt : null,
    result: parse(yield* loadPayload(tx, task, 'result')),
    exitCode: latest?.exitCode ?? null,
    signal: latest?.signal ?? null,
    error: task.error ?? null,
    waitingFor: waits ? yield* explainWait(tx, task) : null,
    warning: task.warning ?? null,
    repeat: repeat ? { every: repeat.every, times: repeat.times ?? null, done: task.occurrences ?? 0 } : null,
    history: latest ? [...(task.earlier ?? []), latest].map(summarizeAttempt) : [],
  };
  if (withParams) record.params = parse(yield* loadPayload(tx, task, 'params'));
  return record;
}

export function* statusRecordsOf(
  tx: Transaction,
  tasks: StoredTask[],
  { withParams = false } = {},
): Steps<StatusRecord[]> {
  const records: StatusRecord[] = [];
  for (const task of tasks) records.push(yield* statusRecordOf(tx, task, { withParams }));
  return records;
}

function parse(json: string | undefined): Untyped {
  return json === undefined ? null : JSON.parse(json);
}

function summarizeAttempt({ pid, host, startedAt, endedAt, exitCode, signal, error }: AttemptRecord): AttemptSummary {
  return {
    pid,
    host,
    startedAt,
    endedAt: endedAt ?? null,
    exitCode: exitCode ?? null,
    signal: signal ?? null,
    error: error ?? null,
  };
}

function summarizeWork(work: WorkRef): WorkSummary {
  switch (work.kind) {
    case 'module':
      return { kind: 'module', module: work.file, export: work.export };
    case 'function':
      return { kind: 'function', script: work.origin };
    case 'command':
      return { kind: 'command', command: work.argv.map(maskPasswords) };
    case 'shell':
      return { kind: 'shell', shell: maskPasswords(work.line) };
    case 'http': {
      const headers = Object.fromEntries(Object.keys(work.headers).map((name) => [name, '***']));
      return { kind: 'http', url: maskPasswords(work.url), method: work.method, headers };
    }
  }
}

function* explainWait(tx: Transaction, task: StoredTask): Steps<string> {
  if (task.blockers) {
    const { after = [] } = task;
    return `the tasks that it runs after: ${after.slice(0, 5).join(', ')}${after.length > 5 ? ' and more' : ''}`;
  }
  if (task.line === DELAYED_LINE) return 'its delay to pass';
  if (!isReady(task)) return `the lock ${JSON.stringify(task.lock)}`;
  if (task.direct) return 'its worker to start';
  if (tx.summary.paused) return 'the paused queue to resume';
  const where = tx.summary.members ? ' on a host that is up and serves it' : '';
  if (task.line === SHARED_LINE) return `a free slot${where}`;
  const group = `group ${JSON.stringify(task.group)}`;
  return (yield* tx.get('group', task.group as string))?.paused
    ? `the paused ${group} to resume`
    : `a free slot in the ${group}${where}`;
}
