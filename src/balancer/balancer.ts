import type { Untyped } from '../common/types.ts';
import { expectFunction } from './hooks.ts';
import type { BalancerOutcome, BalancerResult } from './result.ts';
import { Roster } from './roster.ts';
import type { BalancerRunOptions } from './run.ts';
import { BalancerTask } from './task.ts';

type Ready<Data, Result> = (task: BalancerTask<Data, Result>) => void;

const tasks = new Roster<BalancerTask>('balancer task');

/** Creates a task and calls `ready` with it. It replaces an earlier task of that name. */
function task<Data = Untyped, Result = Untyped>(name: string, ready?: Ready<Data, Result>): BalancerTask<Data, Result>;
function task<Result = Untyped>(
  name: string,
  data: null | undefined,
  ready?: Ready<Untyped, Result>,
): BalancerTask<Untyped, Result>;
function task<Data = Untyped, Result = Untyped>(
  name: string,
  data: Data,
  ready?: Ready<Data, Result>,
): BalancerTask<Data, Result>;
function task(name: string, data?: unknown, ready?: Ready<Untyped, Untyped>): BalancerTask {
  if (typeof data === 'function' && ready === undefined) return task(name, undefined, data as Ready<Untyped, Untyped>);
  if (ready !== undefined) expectFunction(ready, 'The ready callback');

  const created = new BalancerTask(name, tasks).data(data);
  // A name in use is no error: a reused child that runs the same work again defines its tasks again.
  const earlier = tasks.has(name) ? tasks.get(name) : undefined;
  tasks.put(name, created);
  try {
    ready?.(created);
  } catch (error) {
    tasks.remove(created.name(), created);
    if (earlier) tasks.put(name, earlier);
    throw error;
  }
  return created;
}

async function run<Result = Untyped, Outcome = BalancerResult<Result>>(
  name: string,
  options?: BalancerRunOptions,
): Promise<BalancerOutcome<Outcome>> {
  return tasks.get(name).run<Outcome>(options);
}

/** One job with several ways to do it: picks a driver by weight, and falls back to the backups when it fails. */
export const Balancer = {
  task,
  run,
  hasTask: (name: string): boolean => tasks.has(name),
  getTask: <Data = Untyped, Result = Untyped>(name: string): BalancerTask<Data, Result> => tasks.get(name),
  removeTask: (name: string): void => tasks.remove(name, tasks.get(name)),
};
