import type { Client } from '../client/client.ts';
import type { ErrorRecord } from '../common/error-record.ts';
import type { Status, Untyped } from '../common/types.ts';
import type { Steps } from '../queue/contract.ts';
import type { Schedule, ScheduleFile } from '../queue/schedules.ts';
import { statusRecordOf } from '../queue/status-record.ts';
import type { StoredTask } from '../queue/task.ts';
import type { Transaction } from '../queue/transaction.ts';

/** One run of a schedule. `id` is an ordinary task's. */
export interface RunSummary {
  id: string;
  status: Status;
  /** When it was due, or when its latest retry was. */
  runAt: number;
  startedAt: number | null;
  executionTime: number | null;
}

export interface ScheduledRun extends RunSummary {
  identifier: string;
  result: Untyped;
  error: ErrorRecord | null;
}

/** A schedule as users see it. What does not apply is `null`. */
export interface ScheduleSummary {
  /** The file's `name`, which by default is its path. */
  file: string;
  identifier: string;
  label: string | null;
  cronExpression: string | null;
  timezone: string;
  /** The module, command or request. */
  handler: string;
  previousRun: RunSummary | null;
  nextRun: number | null;
  /** Whether the manager runs it. */
  started: boolean;
  /** Why the file can't be loaded. This is then its last good version. */
  problem: string | null;
}

/** Every stored schedule, by file and identifier. */
export function listAllSchedules(client: Client): Promise<ScheduleSummary[]> {
  return client.read(function* (tx) {
    const summaries: ScheduleSummary[] = [];
    for (const [, schedule] of yield* tx.scan('schedule')) {
      if (!schedule.removed)
        summaries.push(yield* summarize(tx, schedule, yield* tx.get('scheduleFile', schedule.file)));
    }
    return summaries;
  });
}

export function* summarize(tx: Transaction, schedule: Schedule, file?: ScheduleFile): Steps<ScheduleSummary> {
  let previous: StoredTask | undefined;
  for (let index = schedule.runs.length - 1; index >= 0 && !previous; index--) {
    previous = yield* tx.task(schedule.runs[index] as string);
  }
  return {
    file: schedule.file,
    identifier: schedule.identifier,
    label: schedule.label ?? null,
    cronExpression: schedule.timing.cron ?? null,
    timezone: schedule.timing.timezone,
    handler: schedule.handler,
    previousRun: previous ? runSummaryOf(yield* describeRun(tx, previous)) : null,
    nextRun: schedule.next ?? null,
    started: file?.startedBy !== undefined,
    problem: file?.problem ?? null,
  };
}

export function* describeRun(tx: Transaction, task: StoredTask): Steps<ScheduledRun> {
  const record = yield* statusRecordOf(tx, task);
  return { identifier: record.name, ...runSummaryOf(record), result: record.result, error: record.error };
}

function runSummaryOf({ id, status, runAt, startedAt, executionTime }: RunSummary): RunSummary {
  return { id, status, runAt, startedAt, executionTime };
}
