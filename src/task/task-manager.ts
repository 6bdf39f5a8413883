import { attachTo } from '../client/attaching.ts';
import { type CancelOptions, cancelTasks } from '../client/cancelling.ts';
import { type CleanOptions, cleanTasks } from '../client/cleaning.ts';
import { Client } from '../client/client.ts';
import { followChanges } from '../client/events.ts';
import { type ListOptions, listRecords } from '../client/listing.ts';
import { cancelMembers, waitForMembers } from '../client/members.ts';
import { type GroupSummary, listGroups, type Metrics, readMetrics } from '../client/metrics.ts';
import { readTask } from '../client/reading.ts';
import { retryTasks } from '../client/retrying.ts';
import { expectTimeout, type RecordsById, waitForTasks } from '../client/waiting.ts';
import { expectInteger, expectKey, expectOptions, refuse } from '../common/expect.ts';
import type { AsJson, Untyped } from '../common/types.ts';
import type { TaskHandler } from '../handler/handler.ts';
import { Home, type HomeOptions } from '../home/home.ts';
import { type StatusRecord, statusRecordOf } from '../queue/status-record.ts';
import { nextInLine } from '../queue/transitions/next.ts';
import { moveToBatch, moveToGroup, setConcurrency, setPaused } from '../queue/transitions/settings.ts';
import type { ParamsAnd, Work } from '../work/types.ts';
import { type Middleware, toStep } from './middleware.ts';
import { type PriorityOrOptions, type RetryOptions, type TaskOptions, toOptions } from './options.ts';
import { Submitter } from './submitter.ts';

declare const RESULT: unique symbol;

/** A task's id. It is a plain string, whose type remembers what the task returns. */
export type TaskId<Result = Untyped> = string & { readonly [RESULT]?: Result };

/** A queue, as a program uses it. The scheduling itself runs in a process that starts and ends by itself. */
export class TaskManager {
  /** @internal */
  readonly client: Client;
  /** @internal */
  readonly submitter: Submitter;

  constructor(options: HomeOptions = {}) {
    expectOptions(options, ['home', 'queue']);
    this.client = new Client(new Home(options));
    this.submitter = new Submitter(this.client);
  }

  /** The one behind `Task`'s static methods. */
  static getInstance(): TaskManager {
    return defaultManager();
  }

  /** Forks a detached child for the task now, whatever the queue holds. */
  async run<Params, Result>(
    work: Work<Params, Result>,
    ...[params, options]: ParamsAnd<Params, [options?: TaskOptions]>
  ): Promise<TaskId<Result>> {
    return this.submitter.run({ work, params, options: toOptions(options) });
  }

  /** Queues a task, and resolves once it is on disk. */
  async enqueue<Params, Result>(
    work: Work<Params, Result>,
    ...[params, options]: ParamsAnd<Params, [options?: PriorityOrOptions]>
  ): Promise<TaskId<Result>> {
    const [id] = await this.submitter.enqueue([{ work, params, options: toOptions(options) }]);
    return id as string;
  }

  async enqueueDelayed<Params, Result>(
    work: Work<Params, Result>,
    ...[params, delay = 1000, options]: ParamsAnd<Params, [delay?: number, options?: PriorityOrOptions]>
  ): Promise<TaskId<Result>> {
    return this.enqueue<Untyped, Result>(work, params, { ...toOptions(options), delay });
  }

  async enqueueWithRetry<Params, Result>(
    work: Work<Params, Result>,
    ...[params, retry = {}, options]: ParamsAnd<Params, [retry?: RetryOptions, options?: PriorityOrOptions]>
  ): Promise<TaskId<Result>> {
    return this.enqueue<Untyped, Result>(work, params, { ...toOptions(options), retry: retry ?? {} });
  }

  registerMiddleware(middleware: Middleware): this {
    this.submitter.middleware.push(toStep(middleware));
    return this;
  }

  async getTaskStatus<Result>(id: TaskId<Result>): Promise<StatusRecord<Known<Result>>> {
    return readTask(this.client, expectId(id), (tx, task) => statusRecordOf(tx, task, { withParams: true }));
  }

  /** The record once it is final, whether or not the task succeeded. */
  async waitForTask<Result>(id: TaskId<Result>, timeout?: number): Promise<StatusRecord<Known<Result>>> {
    return (await waitForTasks(this.client, [expectId(id)], expectTimeout(timeout)))[id] as StatusRecord;
  }

  /** True once the task's processes are gone, and false if it had already ended. */
  async cancelTask(id: string, options?: CancelOptions): Promise<boolean> {
    expectId(id);
    const cancelled = await cancelTasks(
      this.client,
      function* (tx) {
        return [yield* tx.existingTask(id)];
      },
      options,
    );
    return cancelled.length > 0;
  }

  /** Queues a failed or cancelled task again, with all its attempts and its log kept. */
  async retryTask<Id extends string>(id: Id): Promise<Id> {
    const refusal = (await retryTasks(this.client, [expectId(id)])).get(id);
    if (refusal) throw refusal;
    return id;
  }

  async attach(id: string): Promise<TaskHandler> {
    return attachTo(this.client, expectId(id));
  }

  /** Newest first, without their params. */
  async listTasks(options: ListOptions = {}): Promise<StatusRecord[]> {
    return listRecords(this.client, options);
  }

  /** The task that would start next. It takes nothing. */
  getNextTask(): Promise<StatusRecord | null> {
    return this.client.read(function* (tx) {
      const task = yield* nextInLine(tx);
      return task ? yield* statusRecordOf(tx, task, { withParams: true }) : null;
    });
  }

  async addTaskToGroup(id: string, name: string): Promise<void> {
    await this.client.write((tx) => moveToGroup(tx, expectId(id), expectKey(name, 'The group')));
  }

  async addTaskToBatch(id: string, batchId: string): Promise<void> {
    await this.client.write((tx) => moveToBatch(tx, expectId(id), expectKey(batchId, 'The batch id')));
  }

  async waitForGroup(name: string, timeout?: number): Promise<RecordsById> {
    return waitForMembers(this.client, { group: expectKey(name, 'The group') }, expectTimeout(timeout));
  }

  async waitForBatch(batchId: string, timeout?: number): Promise<RecordsById> {
    return waitForMembers(this.client, { batch: expectKey(batchId, 'The batch id') }, expectTimeout(timeout));
  }

  /** Cancels its unfinished tasks. True if every task of it is then cancelled. */
  async cancelGroup(name: string, options?: CancelOptions): Promise<boolean> {
    return cancelMembers(this.client, { group: expectKey(name, 'The group') }, options);
  }

  async cancelBatch(batchId: string, options?: CancelOptions): Promise<boolean> {
    return cancelMembers(this.client, { batch: expectKey(batchId, 'The batch id') }, options);
  }

  /** Sets a group's own slots, or without a group the manager's. `null` restores the default. */
  async setConcurrency(slots: number | null, group?: string): Promise<void> {
    await this.client.write((tx) => setConcurrency(tx, expectSlots(slots), optionalGroup(group)));
  }

  /** Stops new starts. Running tasks go on. */
  async pause(group?: string): Promise<void> {
    await this.client.write((tx) => setPaused(tx, true, optionalGroup(group)));
  }

  async resume(group?: string): Promise<void> {
    await this.client.write((tx) => setPaused(tx, false, optionalGroup(group)));
  }

  getMetrics(): Promise<Metrics> {
    return this.client.read(readMetrics);
  }

  /** Every group, by name, with its limit and counts. */
  async getGroups(): Promise<GroupSummary[]> {
    return listGroups(this.client);
  }

  /** Removes finished tasks with their logs and values, and returns their records. */
  async clean(options: CleanOptions = {}): Promise<StatusRecord[]> {
    const removed: StatusRecord[] = [];
    for await (const page of cleanTasks(this.client, options)) removed.push(...page);
    return removed;
  }

  /** Status records as tasks change, whichever process changes them. */
  events(options: { signal?: AbortSignal } = {}): AsyncIterableIterator<StatusRecord> {
    expectOptions(options, ['signal']);
    return followChanges(this.client, options.signal);
  }

  /** Releases its connections. Tasks go on. */
  async close(): Promise<void> {
    await this.client.close();
    // SQLite's addon has no way to finalize a statement, so the files stay open until the statements are collected.
    // Node frees collected ones only between turns of the event loop, and nothing else here needs a turn.
    await new Promise(setImmediate);
  }
}

let instance: TaskManager | undefined;

// Outside the class, because the bundler renames a class that names itself.
function defaultManager(): TaskManager {
  instance ??= new TaskManager();
  return instance;
}

/** A plain string says nothing about its task's result. */
export type Known<Result> = unknown extends Result ? Untyped : AsJson<Result>;

export function expectSlots(slots: number | null): number | null {
  return slots === null ? null : expectInteger(slots, 'The concurrency', 1);
}

function expectId(id: unknown): string {
  return typeof id === 'string' ? id : refuse('The id', 'a string (did you forget an await?)', id);
}

function optionalGroup(group: string | undefined): string | undefined {
  return group === undefined ? undefined : expectKey(group, 'The group');
}
