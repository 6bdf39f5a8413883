import type { CancelOptions } from '../client/cancelling.ts';
import type { ListOptions } from '../client/listing.ts';
import { InvalidInputError } from '../common/errors.ts';
import { snapshot } from '../common/snapshot.ts';
import type { Untyped } from '../common/types.ts';
import { type Handler, isHandler, type TaskHandler } from '../handler/handler.ts';
import type { StatusRecord } from '../queue/status-record.ts';
import { commandWork, httpWork, shellWork } from '../work/external.ts';
import { isImporting } from '../work/importing.ts';
import type { ExternalWork, HttpRequest, ParamsAnd, Work } from '../work/types.ts';
import { TaskBatch } from './batch.ts';
import { TaskGroup } from './group.ts';
import {
  type BatchItem,
  PRIORITY,
  type PriorityOrOptions,
  type RetryOptions,
  type TaskOptions,
  toOptions,
} from './options.ts';
import { type Known, type TaskId, TaskManager } from './task-manager.ts';

type TaskArguments<Result> = [work: Work<Untyped, Result>, params?: unknown, options?: TaskOptions];

const manager = TaskManager.getInstance;

/** A piece of work to run in a detached process, and the everyday calls on the default queue. */
export class Task<Params = Untyped, Result = Untyped> {
  static readonly PRIORITY_HIGH = PRIORITY.high;
  static readonly PRIORITY_NORMAL = PRIORITY.normal;
  static readonly PRIORITY_LOW = PRIORITY.low;
  static readonly STATUS_PENDING = 'pending';
  static readonly STATUS_PROCESSING = 'processing';
  static readonly STATUS_RETRYING = 'retrying';
  static readonly STATUS_COMPLETED = 'completed';
  static readonly STATUS_FAILED = 'failed';
  static readonly STATUS_CANCELLED = 'cancelled';

  readonly #handler: Handler | undefined;
  readonly #arguments: TaskArguments<Result>;
  #hasRun = false;

  constructor(work: Work<Params, Result>, ...rest: ParamsAnd<Params, [options?: TaskOptions]>);
  constructor(handler: Handler, work: Work<Params, Result>, ...rest: ParamsAnd<Params, [options?: TaskOptions]>);
  constructor(...args: Untyped[]) {
    this.#handler = isHandler(args[0]) ? args.shift() : undefined;
    const [work, params, options] = args;
    this.#arguments = [work, snapshot(params), snapshot(options)];
  }

  /** Forks a detached child now, whatever the queue holds. Resolves to the id once the task is stored and forked. */
  async run(): Promise<TaskId<Result>> {
    if (this.#hasRun)
      throw new InvalidInputError('This Task has already been run. Make a new Task to run its work again.');
    this.#hasRun = true;
    const [work, params, options] = this.#arguments;
    try {
      return await manager().run(work, params, { handler: this.#handler, ...toOptions(options) });
    } catch (error) {
      this.#hasRun = false;
      throw error;
    }
  }

  /** Makes a Task and runs it. */
  static run<Params, Result>(
    work: Work<Params, Result>,
    ...rest: ParamsAnd<Params, [options?: TaskOptions]>
  ): Promise<TaskId<Result>>;
  static run<Params, Result>(
    handler: Handler,
    work: Work<Params, Result>,
    ...rest: ParamsAnd<Params, [options?: TaskOptions]>
  ): Promise<TaskId<Result>>;
  static run(...args: Untyped[]): Promise<TaskId> {
    return newTask(args as TaskArguments<unknown>).run();
  }

  /** True while taskfork itself imports a module, in any process. A script that holds work or a handler checks this. */
  static get isImporting(): boolean {
    return isImporting();
  }

  /** A program and its arguments, which arrive exactly as given. */
  static command(argv: readonly string[]): ExternalWork {
    return commandWork(argv);
  }

  /** A line for `bash -o pipefail`, or for `sh` where there is no bash. */
  static shell(line: string): ExternalWork {
    return shellWork(line);
  }

  /** A request that succeeds with any 2xx. Its `timeout` is 20 seconds unless given. */
  static http(request: HttpRequest): ExternalWork {
    return httpWork(request);
  }

  /** Queues a task, and resolves once it is on disk. */
  static execute<Params, Result>(
    work: Work<Params, Result>,
    ...rest: ParamsAnd<Params, [options?: PriorityOrOptions]>
  ): Promise<TaskId<Result>> {
    return manager().enqueue(work, ...rest);
  }

  /** Queues a task to start after `delay` milliseconds, 1000 unless given. */
  static later<Params, Result>(
    work: Work<Params, Result>,
    ...rest: ParamsAnd<Params, [delay?: number, options?: PriorityOrOptions]>
  ): Promise<TaskId<Result>> {
    return manager().enqueueDelayed(work, ...rest);
  }

  /** Queues a task that is tried again when it fails, under the same id. */
  static withRetry<Params, Result>(
    work: Work<Params, Result>,
    ...rest: ParamsAnd<Params, [retry?: RetryOptions, options?: PriorityOrOptions]>
  ): Promise<TaskId<Result>> {
    return manager().enqueueWithRetry(work, ...rest);
  }

  /** Throws `TaskNotFoundError` for an unknown id. */
  static status<Result>(id: TaskId<Result>): Promise<StatusRecord<Known<Result>>> {
    return manager().getTaskStatus(id);
  }

  /** The record once it is final, whether or not the task succeeded. Throws `WaitTimeoutError` after `timeout`. */
  static wait<Result>(id: TaskId<Result>, timeout?: number): Promise<StatusRecord<Known<Result>>> {
    return manager().waitForTask(id, timeout);
  }

  /** True once all the task's processes are gone, and false if it had already ended. */
  static cancel(id: string, options?: CancelOptions): Promise<boolean> {
    return manager().cancelTask(id, options);
  }

  /** Queues a failed or cancelled task again, with all its attempts and its log kept. */
  static retry<Id extends string>(id: Id): Promise<Id> {
    return manager().retryTask(id);
  }

  /** The task's handler, for its log and values. */
  static attach(id: string): Promise<TaskHandler> {
    return manager().attach(id);
  }

  /** Newest first, without their params. */
  static list(options?: ListOptions): Promise<StatusRecord[]> {
    return manager().listTasks(options);
  }

  static group(name?: string): TaskGroup {
    return new TaskGroup(name);
  }

  static batch(tasks: readonly BatchItem[]): TaskBatch {
    return new TaskBatch(tasks);
  }
}

// Outside the class, because the bundler renames a class that names itself.
function newTask(args: TaskArguments<unknown>): Task {
  return new Task(...args);
}
