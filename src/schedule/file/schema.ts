// The shape of a schedule file. It checks the file, and the build turns it into dist/schema.json for editors.
// Each message completes "… must be".
import * as v from 'valibot';
import { clearerDuration, readDuration } from '../../common/durations.ts';

const MAX_KEPT_RUNS = 10_000;

/** A key with nothing after it counts as not given. */
function optional<Schema extends v.GenericSchema>(schema: Schema, description: string) {
  return v.pipe(v.nullish(schema), v.description(description));
}

function mapping<Entries extends v.ObjectEntries>(entries: Entries) {
  return v.strictObject(entries, 'a mapping of keys to values');
}

function wholeNumber(minimum: number, maximum = Number.MAX_SAFE_INTEGER) {
  const message = `a whole number from ${minimum} ${maximum === Number.MAX_SAFE_INTEGER ? 'up' : `to ${maximum}`}`;
  return v.pipe(v.number(message), v.integer(message), v.minValue(minimum, message), v.maxValue(maximum, message));
}

const text = v.pipe(v.union([v.string(), v.number(), v.boolean()], 'text'), v.transform(String));
const TEXTS = 'a mapping of names to text';
const texts = v.record(v.string(), text, TEXTS);
// By itself a record would take a list too, and name its items 0, 1 and so on.
const textsByName = v.lazy((input) => (Array.isArray(input) ? v.null(TEXTS) : texts));
const moment = v.union([v.string(), v.number(), v.date()], 'a date such as 2030-05-17 or 2030-05-17 14:30');

const DURATION = 'a duration with its unit, such as 500ms, 30s, 5m or 2h';
const duration = v.pipe(
  v.union([v.string(), v.number()], DURATION),
  v.check(
    (value) => typeof value === 'number' || readDuration(value) !== undefined,
    ({ input }) => clearerDuration(String(input)) ?? DURATION,
  ),
  v.transform((value) => (typeof value === 'number' ? value : (readDuration(value) as number))),
);

const MONGO_URL = 'a mongodb:// or mongodb+srv:// URL';
const mongoUrl = v.pipe(v.string(MONGO_URL), v.regex(/^mongodb(\+srv)?:\/\//, MONGO_URL));

const work = {
  handlerClass: optional(text, 'A module that exports a class or function, as in ./jobs/report.ts#Report.'),
  command: optional(
    v.array(text, 'a list of the program and its arguments ("shell" takes one line)'),
    'A program and its arguments.',
  ),
  shell: optional(text, 'A line for bash.'),
  http: optional(
    mapping({
      url: text,
      method: optional(text, 'POST unless given.'),
      headers: optional(textsByName, 'The request’s headers.'),
      data: optional(v.unknown(), 'The request’s body.'),
    }),
    'An HTTP request, which succeeds with any 2xx.',
  ),
  workload: optional(v.unknown(), 'The params that the work gets.'),
};

const task = mapping({
  label: optional(text, 'A title for lists.'),
  description: optional(text, 'What the task is for.'),
  ...work,
  cronExpression: optional(
    v.string('a cron expression in quotes'),
    'Five fields, six with seconds first, or a nickname such as @daily. Without it the task runs once.',
  ),
  timezone: optional(text, 'In place of the file’s.'),
  firstExecution: optional(moment, 'No run is planned before this.'),
  lastExecution: optional(moment, 'No run is planned after this. A date with no time includes that day.'),
  missed: optional(
    v.picklist(['once', 'skip'], '"once" or "skip"'),
    'Whether missed occurrences get one late run (the default) or none.',
  ),
  retry: optional(
    mapping({
      attempts: optional(wholeNumber(1), 'Counts the first. 3 unless given.'),
      delay: optional(duration, 'The wait after the first failure. 1s unless given.'),
      multiplier: optional(v.number('a number'), 'Each further wait is this many times as long. 2 unless given.'),
      maxDelay: optional(duration, 'The longest wait.'),
    }),
    'Tries a failed run again.',
  ),
  timeout: optional(duration, 'Kills an attempt that runs longer, as in 10m.'),
  lock: optional(text, 'Two tasks with one lock never run together.'),
  priority: optional(
    v.union([v.number(), v.picklist(['high', 'normal', 'low'])], 'a whole number, "high", "normal" or "low"'),
    'Higher starts first. 10 unless given.',
  ),
  group: optional(text, 'The group whose slots its runs use.'),
  onFailure: optional(
    v.union([v.string(), mapping(work)], 'a module’s path, or a mapping with handlerClass, command, shell or http'),
    'Work that gets the status record of a run whose attempts are used up.',
  ),
  env: optional(textsByName, 'Variables to add to the environment.'),
  envFile: optional(text, 'A .env file, which is read at the start of each attempt.'),
});

export const fileSchema = mapping({
  $schema: optional(text, 'For editors.'),
  name: optional(text, 'This file’s identity. By default its absolute path. Required with MongoDB.'),
  timezone: optional(text, 'An IANA zone such as Europe/Berlin. By default the machine’s.'),
  keepTaskExecutionHistory: optional(
    wholeNumber(0, MAX_KEPT_RUNS),
    'Finished runs kept for each task. 3 unless given.',
  ),
  keepRemovedTasksInTaskExecutionHistory: optional(
    v.boolean('true or false'),
    'Whether the runs of a task that has left this file are kept. True unless given.',
  ),
  queue: optional(mongoUrl, 'A MongoDB queue in place of the local one.'),
  lockStorage: optional(mongoUrl, 'Another name for "queue".'),
  tasks: v.pipe(
    v.nullable(v.record(v.string(), task, 'a mapping of identifiers to tasks')),
    v.description('The tasks, by identifier.'),
  ),
});

/** What a schedule file holds. A duration or date that is a number is in milliseconds. */
export type ScheduleConfig = v.InferInput<typeof fileSchema>;
export type CheckedFile = v.InferOutput<typeof fileSchema>;
export type CheckedTask = v.InferOutput<typeof task>;
export type CheckedWork = Pick<CheckedTask, keyof typeof work>;
