import { InvalidInputError } from '../common/errors.ts';
import { expectKey } from '../common/expect.ts';
import { isPlainObject } from '../common/json.ts';
import type { Untyped } from '../common/types.ts';
import type { Driver } from './driver.ts';
import { DriverDefinition } from './driver-definition.ts';
import { type DriverArgument, type DriverProps, expectProps, parseDriverArguments } from './driver-props.ts';
import { type HookHandler, type HookName, Hooks } from './hooks.ts';
import type { BalancerOutcome, BalancerResult } from './result.ts';
import { Roster } from './roster.ts';
import { type BalancerRunOptions, runTask, type TaskDefinition } from './run.ts';

/** A job and its drivers. `Data` is what a run is given, and `Result` is what the drivers return. */
export class BalancerTask<Data = Untyped, Result = Untyped> {
  readonly #tasks: Roster<BalancerTask>;
  readonly #definition: TaskDefinition;
  #name: string;

  constructor(name: string, tasks: Roster<BalancerTask>) {
    this.#name = expectTaskName(name);
    this.#tasks = tasks;
    this.#definition = { handle: this, data: undefined, drivers: new Roster('driver'), hooks: new Hooks(this) };
  }

  /** Gives the name, or sets the one that `Balancer.run` knows the task by. */
  name(): string;
  name(name: string): this;
  name(...given: [name?: string]): string | this {
    if (given.length === 0) return this.#name;
    const name = expectTaskName(given[0]);
    this.#tasks.renameIfHeld(this.#name, name, this);
    this.#name = name;
    return this;
  }

  /** Sets the data for runs that bring none. */
  data(data: Data | undefined): this {
    this.#definition.data = data;
    return this;
  }

  getData(): Data | undefined {
    return this.#definition.data as Data | undefined;
  }

  /** Adds a driver, as in `driver('primary 100 backup', work)` or `driver('primary', 100, 'backup', work)`. */
  driver<Given = Data>(config: string, ...rest: DriverArgument<Data, Result, Given>[]): Driver<Data, Result, Given> {
    const { drivers, hooks } = this.#definition;
    const driver = new DriverDefinition(this.#definition, this.#propsFor([config, ...rest]));
    drivers.add(driver.name, driver);
    try {
      hooks.fire('afterCreateDriver', driver.handle);
    } catch (error) {
      driver.handle.destroy();
      throw error;
    }
    return driver.handle;
  }

  hasDriver(name: string): boolean {
    return this.#definition.drivers.has(name);
  }

  getDriver<Given = Data>(name: string): Driver<Data, Result, Given> {
    return this.#definition.drivers.get(name).handle;
  }

  removeDriver(name: string): this {
    this.getDriver(name).destroy();
    return this;
  }

  /** State `Outcome` when an `afterRun` hook replaces the result. */
  run<Outcome = BalancerResult<Result>>(options: BalancerRunOptions<Data> = {}): Promise<BalancerOutcome<Outcome>> {
    return runTask(this.#definition, options) as Promise<BalancerOutcome<Outcome>>;
  }

  /** Adds a handler after the hook's earlier ones or, with `override`, in their place. */
  hook<Name extends HookName>(name: Name, handler: HookHandler<Name, Data, Result>, override = false): this {
    this.#definition.hooks.add(name, handler, override);
    return this;
  }

  beforeCreateDriver(handler: HookHandler<'beforeCreateDriver', Data, Result>, override?: boolean): this {
    return this.hook('beforeCreateDriver', handler, override);
  }

  afterCreateDriver(handler: HookHandler<'afterCreateDriver', Data, Result>, override?: boolean): this {
    return this.hook('afterCreateDriver', handler, override);
  }

  beforeRun(handler: HookHandler<'beforeRun', Data, Result>, override?: boolean): this {
    return this.hook('beforeRun', handler, override);
  }

  beforeDriverRun(handler: HookHandler<'beforeDriverRun', Data, Result>, override?: boolean): this {
    return this.hook('beforeDriverRun', handler, override);
  }

  afterDriverRun(handler: HookHandler<'afterDriverRun', Data, Result>, override?: boolean): this {
    return this.hook('afterDriverRun', handler, override);
  }

  afterRun(handler: HookHandler<'afterRun', Data, Result>, override?: boolean): this {
    return this.hook('afterRun', handler, override);
  }

  #propsFor(driverArguments: unknown[]): DriverProps {
    const props = parseDriverArguments(driverArguments);
    const changes = this.#definition.hooks.fire('beforeCreateDriver', props);
    if (changes instanceof Promise) {
      throw new InvalidInputError(
        'A beforeCreateDriver handler cannot be async, because driver() returns at once. Await what it needs earlier.',
      );
    }
    return expectProps(isPlainObject(changes) ? { ...props, ...changes } : props);
  }
}

function expectTaskName(name: unknown): string {
  return expectKey(name, "A balancer task's name");
}
