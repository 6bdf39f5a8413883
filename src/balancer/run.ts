import { InvalidInputError } from '../common/errors.ts';
import { expectOptions } from '../common/expect.ts';
import type { Untyped } from '../common/types.ts';
import { Attempt } from './attempt.ts';
import type { DriverDefinition } from './driver-definition.ts';
import type { Hooks } from './hooks.ts';
import { lineUp } from './lineup.ts';
import type { BalancerResult, DriverResult } from './result.ts';
import type { Roster } from './roster.ts';
import type { BalancerTask } from './task.ts';

export interface BalancerRunOptions<Data = Untyped> {
  /** Used in place of the task's data, for this run alone. */
  data?: Data;
  /** The name of the driver to start with, in place of a draw. */
  driver?: string | null;
}

/** The part of a task that all runs share. Users reach it through a `BalancerTask`. */
export interface TaskDefinition {
  readonly handle: BalancerTask;
  readonly drivers: Roster<DriverDefinition>;
  readonly hooks: Hooks;
  data: unknown;
}

export async function runTask(task: TaskDefinition, options: BalancerRunOptions): Promise<unknown> {
  expectOptions(options, ['data', 'driver'], 'run option');
  const { data, driver = null } = options;
  const startedAt = Date.now();

  // Awaited only if it must be, so that `task.data(a).run(); task.data(b).run()` reads each in its turn.
  const verdict = task.hooks.fire('beforeRun');
  if ((verdict instanceof Promise ? await verdict : verdict) === false) return false;

  const { success, logs } = await tryInTurn(task, driversFor(task, driver), data === undefined ? task.data : data);
  const result: BalancerResult = { success, time: { startedAt, finishedAt: Date.now() }, logs };
  const replacement = await task.hooks.fire('afterRun', result);
  return typeof replacement === 'boolean' ? result : (replacement ?? result);
}

function driversFor(task: TaskDefinition, firstName: string | null): Iterable<DriverDefinition> {
  const named = firstName === null ? undefined : task.drivers.get(firstName);
  const drivers = task.drivers.all();
  if (drivers.length > 0) return lineUp(drivers, named);
  const name = JSON.stringify(task.handle.name());
  throw new InvalidInputError(`The balancer task ${name} has no drivers. Add one with task.driver(name, work).`);
}

async function tryInTurn(
  { hooks }: TaskDefinition,
  drivers: Iterable<DriverDefinition>,
  runData: unknown,
): Promise<Omit<BalancerResult, 'time'>> {
  const logs: DriverResult[] = [];
  for (const driver of drivers) {
    if (driver.isRemoved) continue;
    const attempt = new Attempt(driver, runData);
    if ((await hooks.fire('beforeDriverRun', attempt.driver)) === false || driver.isRemoved) continue;

    const entry = await attempt.perform();
    const { success } = entry;
    logs.push(entry);
    await hooks.fire('afterDriverRun', entry);
    if (success) return { success, logs };
  }
  return { success: false, logs };
}
