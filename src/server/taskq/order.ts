// Reads one task in TaskQ's terms, and checks it.
import { InvalidInputError } from '../../common/errors.ts';
import { expectInteger, expectKey, refuse } from '../../common/expect.ts';
import { expectJsonSize } from '../../common/json.ts';
import { expectHeaders, expectHttpUrl, expectMethod } from '../../work/external.ts';
import type { TaskDefaults } from '../options.ts';
import { checkField } from '../replies.ts';
import type { Item } from './body.ts';
import { type Check, emptyListAsObject, Fields } from './fields.ts';

/** What a client has asked for, with the defaults filled in. Times are in milliseconds. */
export interface Order extends TaskDefaults {
  name: string;
  url: string;
  method: string;
  headers: Record<string, string>;
  /** JSON. */
  data: string | undefined;
  /** 0 is for ever. */
  times: number;
  every: number;
  /** 0 is now. */
  startAt: number;
}

/** Past the year 5000. A timestamp in milliseconds is larger, and so is caught. */
const MAX_SECONDS = 1e11;
const MAX_COUNT = 1e15;

export function readOrder({ value, sources }: Item, index: number, defaults: TaskDefaults): Order {
  const item = `Item ${index}`;
  const task = checkField('body', () => new Fields(value, item, `${item}: `));
  const options = task.required('options', (given, label) => new Fields(given ?? {}, label, `${label}.`));
  const dataField = task.keyOf('data') ? 'data' : 'body';
  const times = options.optional('repeat', count) ?? 1;
  return {
    name: task.required('name', expectKey),
    url: task.required('url', expectHttpUrl),
    // The PHP client always sends the outer one, so the inner one says more.
    method: options.optional('method', method) ?? task.optional('method', method) ?? 'POST',
    headers: task.optional('headers', (given, label) => expectHeaders(emptyListAsObject(given), label)) ?? {},
    data: task.optional(dataField, (given, label) =>
      emptyListAsObject(given) === given
        ? expectJsonSize(sources.get(task.keyOf(dataField) as string) as string, label)
        : '{}',
    ),
    times,
    every: options.required('every', times === 0 ? endlessInterval : (given, label) => seconds(given ?? 0, label)),
    startAt: options.optional('startAt', seconds) ?? 0,
    timeout: options.optional('timeout', seconds) ?? options.optional('timout', seconds) ?? defaults.timeout,
    retry: options.optional('retry', count) ?? defaults.retry,
    retryDelay: options.optional('retry_delay', seconds) ?? defaults.retryDelay,
    failureCallback: options.optional('failure_callback', urlOrEmpty) ?? defaults.failureCallback,
    errorLog: defaults.errorLog,
  };
}

const method: Check<string | undefined> = (value, label) => (value === '' ? undefined : expectMethod(value, label));

const urlOrEmpty: Check<string> = (value, label) => (value === '' ? '' : expectHttpUrl(value, label));

// Go clients spell "without end" as their largest integer.
const count: Check<number> = (value, label) =>
  expectInteger(typeof value === 'number' ? Math.min(value, MAX_COUNT) : value, label, 0);

function seconds(value: unknown, label: string): number {
  if (typeof value !== 'number' || value < 0 || value > MAX_SECONDS) {
    refuse(label, `a number of seconds from 0 to ${MAX_SECONDS}`, value);
  }
  return value === 0 ? 0 : Math.max(Math.round(value * 1000), 1);
}

function endlessInterval(value: unknown, label: string): number {
  if (value) return seconds(value, label);
  throw new InvalidInputError(`${label} must be above 0 for a task that repeats for ever, as repeat 0 asks.`);
}
