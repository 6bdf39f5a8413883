// A task as TaskQ clients know it. `/list` shows it, and a worker sends it to a failure callback.
import { maskPasswords } from '../common/mask.ts';
import type { StatusRecord, WorkSummary } from '../queue/status-record.ts';
import { maxAttemptsOf, type TaskSpec } from '../queue/task.ts';
import type { HttpWork, TaskqOptions } from '../work/reference.ts';
import type { HttpResult } from '../work/types.ts';
import { statusLine } from './status-line.ts';

/** The value in which a task that repeats keeps its last failure, as a later success replaces its result. */
export const LAST_FAILURE_KEY = 'lastFailure';

interface TaskqResponse {
  Status: string;
  Body: string;
}

/** Without its `data`. */
interface TaskqRecord {
  Id: string;
  name: string;
  url: string;
  headers: Record<string, string>;
  options: TaskqOptions;
  CreatedAt: number;
  LastExecute: number;
  NextExecute: number;
  /** Occurrences that have ended. */
  Repeat: number;
  /** Failed attempts of the current occurrence. */
  Tries: number;
  Response: TaskqResponse;
}

const NO_RESPONSE: TaskqResponse = { Status: '', Body: '' };

const unixSeconds = (time: number): number => Math.floor(time / 1000);

export function taskqOptionsOf(task: TaskSpec): TaskqOptions {
  const { method, served } = task.work as HttpWork;
  return {
    Method: method,
    repeat: task.repeat ? (task.repeat.times ?? 0) : 1,
    Every: (task.repeat?.every ?? 0) / 1000,
    StartAt: unixSeconds(served?.startAt ?? 0),
    timeout: (task.timeout ?? 0) / 1000,
    retry: maxAttemptsOf(task) - 1,
    retry_delay: (task.retry?.delay ?? 0) / 1000,
    failure_callback: maskPasswords((task.onFailure?.work as HttpWork | undefined)?.url ?? ''),
  };
}

/** With no answer, the body says what went wrong. */
export function taskqResponseOf(result: HttpResult | null, errorMessage: string): TaskqResponse {
  return result ? { Status: statusLine(result.status), Body: result.body } : { Status: '', Body: errorMessage };
}

/** `data` is JSON text and goes in as it is, because parsing would round a 64-bit number. */
export function encodeTaskqRecord(
  record: StatusRecord,
  data: string | undefined,
  options: TaskqOptions,
  lastFailure = NO_RESPONSE,
): string {
  return `${JSON.stringify(taskqRecordOf(record, options, lastFailure)).slice(0, -1)},"data":${data ?? 'null'}}`;
}

function taskqRecordOf(record: StatusRecord, options: TaskqOptions, lastFailure: TaskqResponse): TaskqRecord {
  const { url, headers } = record.work as WorkSummary & { kind: 'http' };
  return {
    Id: record.id,
    name: record.name,
    url,
    headers,
    options: { ...options, StartAt: options.StartAt || unixSeconds(record.createdAt) },
    CreatedAt: unixSeconds(record.createdAt),
    LastExecute: unixSeconds(record.startedAt ?? 0),
    NextExecute: unixSeconds(record.status === 'failed' ? nextOccurrenceAfter(record) : record.runAt),
    Repeat: record.repeat?.done ?? 0,
    Tries: record.attempts - Number(record.status === 'processing'),
    Response: record.error ? taskqResponseOf(record.result, record.error.message) : lastFailure,
  };
}

/** 0 if the occurrence that failed was the last. */
function nextOccurrenceAfter({ repeat, history, attempts, completedAt }: StatusRecord): number {
  if (!repeat || repeat.done === repeat.times) return 0;
  const firstAttempt = history.slice(-attempts)[0];
  return Math.max(completedAt ?? 0, (firstAttempt?.startedAt ?? 0) + repeat.every);
}
