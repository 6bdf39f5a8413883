import { MAX_TIMER_MS } from '../common/alarm.ts';
import { InvalidInputError } from '../common/errors.ts';
import { Driver } from './driver.ts';
import type { DriverDefinition } from './driver-definition.ts';
import { type DriverResult, storableAsJson } from './result.ts';

/** A driver ran past its `timeout`. */
export class DriverTimeoutError extends Error {
  override name = 'DriverTimeoutError';
}

/** One driver's turn in one run. */
export class Attempt {
  readonly #definition: DriverDefinition;
  readonly #abort = new AbortController();
  readonly driver: Driver;
  readonly runData: unknown;
  /** The driver's own data. */
  data: unknown;
  /** Read once, when the work ends in time, so a late `success()` changes nothing. */
  claimsSuccess = false;

  constructor(definition: DriverDefinition, runData: unknown) {
    this.#definition = definition;
    this.driver = new Driver(definition, this);
    this.runData = runData;
    this.data = definition.data;
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  /** Never rejects: whatever the work throws is in the result. */
  async perform(): Promise<DriverResult> {
    const { name } = this.#definition;
    const startedAt = Date.now();
    const { success, result, error } = await this.#workInTime().then(
      (returned) => ({ ...returned, error: null }),
      (thrown) => ({ success: false, result: null, error: thrown ?? new Error(`The driver threw ${thrown}.`) }),
    );
    const finishedAt = Date.now();
    if (success) this.#definition.forgetFailures();
    else this.#definition.countFailure(finishedAt);
    return storableAsJson({ driver: name, success, time: { startedAt, finishedAt }, result, error });
  }

  #workInTime(): Promise<Returned> {
    const { name, timeout } = this.#definition;
    if (timeout === null) return this.#work();
    return new Promise((resolve, reject) => {
      const expire = (): void => {
        const error = new DriverTimeoutError(`The driver ${JSON.stringify(name)} timed out after ${timeout} ms.`);
        reject(error);
        this.#abort.abort(error);
      };
      const timer = setTimeout(expire, Math.min(timeout, MAX_TIMER_MS));
      this.#work()
        .finally(() => clearTimeout(timer))
        .then(resolve, reject);
    });
  }

  async #work(): Promise<Returned> {
    const { name, work } = this.#definition;
    if (!work)
      throw new InvalidInputError(`The driver ${JSON.stringify(name)} has no work. Give it some with work(fn).`);
    const result = await work(this.driver, this.driver.getData());
    return { success: this.claimsSuccess, result: result ?? null };
  }
}

type Returned = Pick<DriverResult, 'success' | 'result'>;
