import { expectBoolean, expectOptions, refuse } from '../common/expect.ts';
import type { Untyped } from '../common/types.ts';
import type { Driver } from './driver.ts';
import type { DriverProps } from './driver-props.ts';
import type { BalancerResult, DriverResult } from './result.ts';
import type { BalancerTask } from './task.ts';

/** What each hook's handlers get after the task. */
interface HookArguments<Data, Result> {
  beforeCreateDriver: [props: DriverProps<Data, Result>];
  afterCreateDriver: [driver: Driver<Data, Result>];
  beforeRun: [];
  beforeDriverRun: [driver: Driver<Data, Result>];
  afterDriverRun: [driverResult: DriverResult<Result>];
  afterRun: [result: BalancerResult<Result>];
}

export type HookName = keyof HookArguments<unknown, unknown>;

type AnyFunction = (...args: Untyped[]) => unknown;

export type HookHandler<Name extends HookName, Data = Untyped, Result = Untyped> = (
  task: BalancerTask<Data, Result>,
  ...rest: [...HookArguments<Data, Result>[Name], index: number, handlers: readonly AnyFunction[], previous: Untyped]
) => unknown;

export class Hooks {
  readonly #task: BalancerTask;
  readonly #handlers: Record<HookName, readonly AnyFunction[]> = {
    beforeCreateDriver: [],
    afterCreateDriver: [],
    beforeRun: [],
    beforeDriverRun: [],
    afterDriverRun: [],
    afterRun: [],
  };

  constructor(task: BalancerTask) {
    this.#task = task;
  }

  add(name: HookName, handler: unknown, override: boolean): void {
    expectOptions({ [name]: handler }, Object.keys(this.#handlers), 'hook');
    const earlier = expectBoolean(override, 'override') ? [] : this.#handlers[name];
    // A new list each time, so that a hook which is firing keeps the handlers it began with.
    this.#handlers[name] = Object.freeze([...earlier, expectFunction(handler, `A handler of ${name}`)]);
  }

  /** Calls the handlers in turn and gives the last one's value: at once, or as a promise if any of them is async. */
  fire(name: HookName, ...args: unknown[]): unknown {
    const handlers = this.#handlers[name];
    let value: unknown = null;
    for (const [index, handler] of handlers.entries()) {
      const call = (previous: unknown): unknown => handler(this.#task, ...args, index, handlers, previous);
      value = value instanceof Promise ? value.then(call) : call(value);
      if (isThenable(value)) value = Promise.resolve(value);
    }
    return value;
  }
}

function isThenable(value: unknown): boolean {
  return typeof (value as PromiseLike<unknown> | null | undefined)?.then === 'function';
}

export function expectFunction<T>(value: T, label: string): T & AnyFunction {
  return typeof value === 'function' ? (value as T & AnyFunction) : refuse(label, 'a function', value);
}
