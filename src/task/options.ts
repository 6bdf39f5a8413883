import { resolve } from 'node:path';
import {
  expectBoolean,
  expectDuration,
  expectInteger,
  expectKey,
  expectOptions,
  expectTime,
  refuse,
} from '../common/expect.ts';
import { isPlainObject } from '../common/json.ts';
import { snapshot } from '../common/snapshot.ts';
import type { Untyped } from '../common/types.ts';
import type { Handler } from '../handler/handler.ts';
import { DEFAULT_RETRY, type RetryPolicy, type TaskSpec } from '../queue/task.ts';
import type { Work } from '../work/types.ts';

export const PRIORITY = { high: 20, normal: 10, low: 5 } as const;

export interface RetryOptions {
  /** Counts the first. 3 unless given. */
  attempts?: number;
  /** The wait after the first failure. 1000 unless given. */
  delay?: number;
  /** Each further wait is this many times as long. 2 unless given. */
  multiplier?: number;
  maxDelay?: number;
}

/** Times are in milliseconds. */
export interface TaskOptions {
  /** By default the export, the file or the command. */
  name?: string;
  /** Higher starts first. 10 unless given. */
  priority?: number;
  group?: string;
  /** Where its log and values go. By default, the home and the queue. */
  handler?: Handler;
  delay?: number;
  runAt?: number | Date;
  /** Without it a task runs at most once. */
  retry?: RetryOptions;
  /** Runs again under the same id, for ever unless `times` is given. */
  repeat?: { every: number; times?: number };
  /** Queued when the attempts are used up, with the status record as its params. */
  onFailure?: BatchItem;
  /** Kills an attempt that runs longer, and counts it as failed. 0 is no limit. */
  timeout?: number;
  /** Two tasks with one key never run together. */
  lock?: string;
  /** While an unfinished task has this key, a submission returns that task's id and adds nothing. */
  unique?: string;
  /** Tasks that must complete first. */
  after?: string | readonly string[];
  /** Added to the submitter's environment. */
  env?: Record<string, string>;
  cwd?: string;
  /** A fresh process for this task. */
  isolate?: boolean;
}

export type PriorityOrOptions = number | TaskOptions;

/** A work, or a work with its params and options. */
export type BatchItem = Work | (({ work: Work } | { class: Work }) & { params?: unknown } & TaskOptions);

/** A task as middleware sees it. */
export interface TaskDraft {
  work: Work;
  params: Untyped;
  options: TaskOptions;
}

export const OPTION_NAMES = [
  ...['name', 'priority', 'group', 'handler', 'delay', 'runAt', 'retry', 'repeat'],
  ...['onFailure', 'timeout', 'lock', 'unique', 'after', 'env', 'cwd', 'isolate'],
];
const MAX_DEPENDENCIES = 100_000;

export function toOptions(priorityOrOptions: PriorityOrOptions | undefined): TaskOptions {
  if (typeof priorityOrOptions === 'number') return { priority: priorityOrOptions };
  expectOptions(priorityOrOptions ?? {}, OPTION_NAMES);
  return { ...priorityOrOptions };
}

export function draftOf(item: BatchItem): TaskDraft {
  if (!isPlainObject(item) || !('work' in item || 'class' in item)) {
    return { work: item as Work, params: undefined, options: {} };
  }
  const { work, class: workClass, params, ...options } = item as Untyped;
  return { work: work ?? workClass, params, options };
}

/** For a task that is not stored at once, since its caller may go on to change what it passed. */
export function copyOfDraft({ work, params, options }: TaskDraft): TaskDraft {
  return { work, params: snapshot(params), options: snapshot(options) };
}

/** The options that need no more than a check. */
export type CheckedOptions = Omit<Partial<TaskSpec>, 'context'> & { env?: Record<string, string>; cwd?: string };

const CHECKS: { [Name in keyof CheckedOptions]?: (value: Untyped, label: string) => CheckedOptions[Name] } = {
  name: expectKey,
  priority: expectInteger,
  group: expectKey,
  delay: expectDuration,
  runAt: expectTime,
  retry: checkRetry,
  repeat: checkRepeat,
  timeout: expectDuration,
  lock: expectKey,
  unique: expectKey,
  after: checkAfter,
  env: checkEnv,
  cwd: (value, label) => resolve(expectKey(value, label)),
  isolate: (value, label) => expectBoolean(value, label) || undefined,
};

/** An option that is `undefined` or `null` counts as not given. */
export function checkOptions(options: TaskOptions): CheckedOptions {
  expectOptions(options, OPTION_NAMES);
  const checked: Untyped = {};
  for (const name in options) {
    const value = options[name as keyof TaskOptions];
    const check = CHECKS[name as keyof CheckedOptions];
    if (check && value !== undefined && value !== null) checked[name] = check(value, `The option "${name}"`);
  }
  return checked;
}

function checkRetry(retry: RetryOptions, label: string): RetryPolicy {
  if (!isPlainObject(retry as unknown)) refuse(label, 'an object such as { attempts: 3, delay: 1000 }', retry);
  expectOptions(retry, ['attempts', 'delay', 'multiplier', 'maxDelay'], 'retry option');
  const {
    attempts = DEFAULT_RETRY.attempts,
    delay = DEFAULT_RETRY.delay,
    multiplier = DEFAULT_RETRY.multiplier,
  } = retry;
  if (!Number.isFinite(multiplier) || multiplier <= 0) refuse('retry.multiplier', 'a number above 0', multiplier);
  return {
    attempts: expectInteger(attempts, 'retry.attempts', 1),
    delay: expectDuration(delay, 'retry.delay'),
    multiplier,
    maxDelay: retry.maxDelay === undefined ? undefined : expectDuration(retry.maxDelay, 'retry.maxDelay'),
  };
}

function checkRepeat(repeat: { every: number; times?: number }, label: string): TaskSpec['repeat'] {
  if (!isPlainObject(repeat as unknown)) refuse(label, 'an object such as { every: 60000 }', repeat);
  expectOptions(repeat, ['every', 'times'], 'repeat option');
  const times = repeat.times === undefined ? undefined : expectInteger(repeat.times, 'repeat.times', 1);
  return { every: expectDuration(repeat.every, 'repeat.every', times === undefined ? 1 : 0), times };
}

function checkAfter(after: unknown, label: string): string[] {
  const ids = typeof after === 'string' ? [after] : after;
  if (!Array.isArray(ids) || ids.length > MAX_DEPENDENCIES || ids.some((id) => typeof id !== 'string')) {
    refuse(label, `an array of up to ${MAX_DEPENDENCIES} task ids`, after);
  }
  return [...new Set<string>(ids)];
}

function checkEnv(env: unknown, label: string): Record<string, string> {
  if (!isPlainObject(env) && env !== process.env) refuse(label, 'an object of names and values', typeof env);
  const entries = Object.entries(env as object).filter(([, value]) => value !== undefined);
  for (const [name, value] of entries) {
    if (!/^[^=\0]+$/.test(name)) refuse('A name in env', 'text with no = and no NUL', name);
    // A value may be a secret, so it stays out of the message.
    if (typeof value !== 'string' || value.includes('\0')) {
      refuse(`env.${name}`, 'a string with no NUL', typeof value === 'string' ? 'other text' : value);
    }
  }
  return Object.fromEntries(entries);
}
