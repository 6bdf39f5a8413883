// What `list` and `show` say. They read the file as it is now, and store nothing.
import { InvalidInputError } from '../common/errors.ts';
import { refuse, suggestName } from '../common/expect.ts';
import type { Untyped } from '../common/types.ts';
import type { Steps } from '../queue/contract.ts';
import { type Definition, isGone, type Schedule, type ScheduleFile, scheduleKey } from '../queue/schedules.ts';
import type { RetryPolicy } from '../queue/task.ts';
import type { Transaction } from '../queue/transaction.ts';
import { armed, redefined } from './arming.ts';
import { describeRun, type ScheduledRun, type ScheduleSummary, summarize } from './overview.ts';
import type { LoadedFile } from './storing.ts';
import { upcoming } from './timing.ts';

/** All about one schedule but the values of its `env` and headers, which may be secrets. */
export interface ScheduleDetails extends ScheduleSummary {
  description: string | null;
  workload: Untyped;
  firstExecution: number | null;
  lastExecution: number | null;
  missed: 'once' | 'skip';
  retry: RetryPolicy | null;
  timeout: number | null;
  lock: string | null;
  priority: number;
  group: string | null;
  /** The names that `env` sets. */
  env: string[];
  envFile: string | null;
  /** It is no longer in the file, and only its runs are left. */
  removed: boolean;
  /** Up to five. */
  nextRuns: number[];
  /** Newest first. */
  runs: ScheduledRun[];
}

/** A file's schedules, the removed ones last. */
export interface View {
  file?: ScheduleFile;
  schedules: Schedule[];
}

const NEXT_RUNS_SHOWN = 5;

export function* viewOfLoaded(tx: Transaction, { settings: { name }, definitions }: LoadedFile): Steps<View> {
  const file = yield* tx.get('scheduleFile', name);
  const stored = new Map((yield* storedSchedules(tx, name)).map((schedule) => [schedule.identifier, schedule]));
  const current = definitions.map((definition) =>
    armed(redefined(name, definition, stored.get(definition.identifier)), tx.now, 'now'),
  );
  for (const { identifier } of definitions) stored.delete(identifier);
  const removed = [...stored.values()].map((schedule): Schedule => ({ ...schedule, removed: true }));
  return { file: file && { ...file, problem: undefined }, schedules: [...current, ...removed] };
}

/** The last good version of a started file. */
export function* viewOfBroken(tx: Transaction, file: ScheduleFile, problem: string): Steps<View> {
  return { file: { ...file, problem }, schedules: yield* storedSchedules(tx, file.name) };
}

function* storedSchedules(tx: Transaction, name: string): Steps<Schedule[]> {
  return (yield* tx.scan('schedule', { prefix: scheduleKey(name) })).map(([, schedule]) => schedule);
}

export function* listSchedules(tx: Transaction, { file, schedules }: View): Steps<ScheduleSummary[]> {
  const summaries: ScheduleSummary[] = [];
  for (const schedule of schedules.filter(({ removed }) => !removed)) {
    const [next] = upcoming(schedule.timing, schedule.next, tx.now, 1);
    summaries.push(yield* summarize(tx, { ...schedule, next }, file));
  }
  return summaries;
}

export function* showSchedule(tx: Transaction, { file, schedules }: View, identifier: string): Steps<ScheduleDetails> {
  const known = schedules.filter((schedule) => !isGone(schedule));
  const schedule = expectIdentifier(identifier, known);
  const { timing, spec, removed = false } = schedule;
  const nextRuns = removed ? [] : upcoming(timing, schedule.next, tx.now, NEXT_RUNS_SHOWN);
  const runs: ScheduledRun[] = [];
  for (const task of (yield* tx.tasks(schedule.runs)).reverse()) if (task) runs.push(yield* describeRun(tx, task));
  return {
    ...(yield* summarize(tx, { ...schedule, next: nextRuns[0] }, file)),
    description: schedule.description ?? null,
    workload: JSON.parse(spec.params ?? 'null'),
    firstExecution: timing.first ?? null,
    lastExecution: timing.last ?? null,
    missed: timing.missed,
    retry: spec.retry ?? null,
    timeout: spec.timeout ?? null,
    lock: spec.lock ?? null,
    priority: spec.priority,
    group: spec.group ?? null,
    env: Object.keys(spec.context.env ?? {}),
    envFile: spec.context.envFile ?? null,
    removed,
    nextRuns,
    runs,
  };
}

export function expectIdentifier<T extends Definition>(identifier: string, known: T[]): T {
  if (typeof identifier !== 'string') refuse('The identifier', 'a string', identifier);
  const found = known.find((candidate) => candidate.identifier === identifier);
  if (found) return found;
  const names = known.map((candidate) => candidate.identifier);
  const remedy = names.length > 0 ? suggestName(identifier, names) : 'It has no tasks.';
  throw new InvalidInputError(`The schedule has no task ${JSON.stringify(identifier)}. ${remedy}`);
}
