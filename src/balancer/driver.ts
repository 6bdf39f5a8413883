import { InvalidInputError } from '../common/errors.ts';
import { expectBoolean, expectDuration, expectInteger } from '../common/expect.ts';
import type { Awaitable, Untyped } from '../common/types.ts';
import type { Attempt } from './attempt.ts';
import type { DriverDefinition } from './driver-definition.ts';
import { type DriverArgument, expectProps, expectWeight, parseDriverArguments } from './driver-props.ts';
import { expectFunction } from './hooks.ts';

export type DriverWork<Data = Untyped, Result = Untyped, Given = Data> = (
  driver: Driver<Data, Result, Given>,
  data: Given,
  // biome-ignore lint/suspicious/noConfusingVoidType: work that fails usually returns nothing.
) => Awaitable<Result | void>;

/**
 * One way to do a task. `Given` is the data that its work gets: the task's type, unless the driver has its own.
 * Each attempt gets a `Driver` to itself, which is what keeps the outcomes and data of overlapping runs apart.
 */
export class Driver<Data = Untyped, Result = Untyped, Given = Data> {
  readonly #definition: DriverDefinition;
  readonly #attempt: Attempt | undefined;

  constructor(definition: DriverDefinition, attempt?: Attempt) {
    this.#definition = definition;
    this.#attempt = attempt;
  }

  get name(): string {
    return this.#definition.name;
  }

  /** Fires when this attempt times out. */
  get signal(): AbortSignal {
    return this.#attemptFor('signal').signal;
  }

  weight(weight: number): this {
    this.#definition.weight = expectWeight(weight);
    return this;
  }

  backup(is = true): this {
    this.#definition.backup = expectBoolean(is, 'backup');
    return this;
  }

  backUp(is?: boolean): this {
    return this.backup(is);
  }

  /** Sets the driver's own data. On the driver of an attempt, it holds for that attempt alone. */
  data(data: undefined): Driver<Data, Result>;
  data<Own>(data: Own): Driver<Data, Result, Own>;
  data(data: unknown): Driver<Data, Result, Untyped> {
    (this.#attempt ?? this.#definition).data = data;
    return this;
  }

  work(work: DriverWork<Data, Result, Given>): this {
    this.#definition.work = expectFunction(work, "A driver's work");
    return this;
  }

  /** Fails an attempt that takes longer. `null` lifts the limit. */
  timeout(ms: number | null): this {
    this.#definition.timeout = ms === null ? null : expectDuration(ms, 'timeout', 1);
    return this;
  }

  /** Leaves the driver out of the draw for `forMs` after `count` failures in a row. A count of 0 turns this off. */
  maxFails(count: number, forMs = 10_000): this {
    const limit = { count: expectInteger(count, 'maxFails', 0), forMs: expectDuration(forMs, 'forMs') };
    this.#definition.maxFails = count === 0 ? null : limit;
    return this;
  }

  /** Sets the weight and the backup flag afresh, and the name and the work if they are given. */
  reset(...args: DriverArgument<Data, Result, Given>[]): this {
    const definition = this.#definition;
    const given = parseDriverArguments(args);
    const props = expectProps({ ...given, name: given.name || definition.name, work: given.work ?? definition.work });
    definition.task.drivers.renameIfHeld(definition.name, props.name, definition);
    Object.assign(definition, props).forgetFailures();
    return this;
  }

  /** Removes the driver from its task. Attempts under way go on. */
  destroy(): void {
    this.#definition.task.drivers.remove(this.name, this.#definition);
  }

  /** Marks this attempt as a success, provided that the work then returns in time. It can be passed as a callback. */
  readonly success = (): void => {
    this.#attemptFor('success()').claimsSuccess = true;
  };

  readonly failure = (): void => {
    this.#attemptFor('failure()').claimsSuccess = false;
  };

  getWeight(): number {
    return this.#definition.weight;
  }

  isBackup(): boolean {
    return this.#definition.backup;
  }

  /** The driver's own data, else the run's, else the task's. */
  getData(): Given {
    const own = this.getDriverData();
    return (own === undefined ? this.getTaskData() : own) as Given;
  }

  getDriverData(): Given | undefined {
    return (this.#attempt ?? this.#definition).data as Given | undefined;
  }

  /** The run's data, else the task's. */
  getTaskData(): Data {
    return (this.#attempt ? this.#attempt.runData : this.#definition.task.data) as Data;
  }

  #attemptFor(member: string): Attempt {
    if (this.#attempt) return this.#attempt;
    throw new InvalidInputError(
      `${member} belongs to one run, and this driver object is shared by all. Use the one that the work receives: (driver) => driver.${member}`,
    );
  }
}
