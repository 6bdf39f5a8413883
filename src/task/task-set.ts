import { type CancelOptions, cancelTasks } from '../client/cancelling.ts';
import { expectTimeout, type RecordsById, waitForTasks } from '../client/waiting.ts';
import { storedTasks } from '../queue/listing.ts';
import type { TaskDraft } from './options.ts';
import type { SubmitOptions } from './submitter.ts';
import { TaskManager } from './task-manager.ts';

const DEFAULT_WAIT_MS = 30_000;

/** What groups and batches share: tasks that are stored in one step, and then awaited or cancelled together. */
export abstract class TaskSet {
  readonly #manager: TaskManager;
  /** Added and not yet dispatched. */
  protected drafts: TaskDraft[] = [];
  #dispatched: Promise<string[]> = Promise.resolve([]);

  constructor(manager: TaskManager = TaskManager.getInstance()) {
    this.#manager = manager;
  }

  protected abstract submitOptions(): SubmitOptions;

  /**
   * Stores all the tasks or none, and resolves to their ids in order. `priority` sets that of all.
   * A second call stores only the tasks that were added since, and resolves to the ids of all.
   */
  dispatch(priority?: number): Promise<string[]> {
    const { drafts } = this;
    if (drafts.length === 0) return this.#dispatched;
    this.drafts = [];
    const ranked =
      priority === undefined ? drafts : drafts.map((draft) => ({ ...draft, options: { ...draft.options, priority } }));
    const earlier = this.#dispatched;
    const stored = this.#manager.submitter.enqueue(ranked, this.submitOptions());
    const dispatched = Promise.all([earlier.catch((): string[] => []), stored]).then(
      ([before, ids]) => before.concat(ids),
      (error) => {
        // Nothing was stored, so the call can be made again.
        this.drafts = drafts.concat(this.drafts);
        if (this.#dispatched === dispatched) this.#dispatched = earlier;
        throw error;
      },
    );
    this.#dispatched = dispatched;
    return dispatched;
  }

  /** Dispatches if need be, and resolves to the records by id once all are final. On timeout the tasks go on. */
  async wait(timeout = DEFAULT_WAIT_MS): Promise<RecordsById> {
    const limit = expectTimeout(timeout);
    return waitForTasks(this.#manager.client, await this.dispatch(), limit);
  }

  /** Cancels the unfinished tasks. True if every task is then cancelled. */
  async cancel(options?: CancelOptions): Promise<boolean> {
    const ids = await this.#dispatched;
    let wasAnyTooLate = false;
    await cancelTasks(
      this.#manager.client,
      function* (tx) {
        const tasks = yield* storedTasks(tx, ids);
        wasAnyTooLate =
          tasks.length < ids.length || tasks.some(({ status }) => status === 'completed' || status === 'failed');
        return tasks;
      },
      options,
    );
    return !wasAnyTooLate;
  }
}
