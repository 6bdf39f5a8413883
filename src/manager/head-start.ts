import { steadyNow } from '../common/clock.ts';
import type { StoredTask } from '../queue/task.ts';
import type { LaunchedWorker } from '../worker/launch.ts';

/** Slots that change hands less often than this gain nothing from it. */
const WORTHWHILE_MS = 500;

/** While isolated tasks follow each other closely, the worker of the next one starts up before its slot is free. */
export class HeadStart {
  #waiting: { task: StoredTask; worker: LaunchedWorker; timer: NodeJS.Timeout } | undefined;
  #askedAt = -Infinity;
  #isBrisk = false;

  get isWanted(): boolean {
    return this.#isBrisk && !this.#waiting;
  }

  keep(task: StoredTask, worker: LaunchedWorker): void {
    this.#waiting = { task, worker, timer: setTimeout(() => this.#giveUp()?.dismiss(), WORTHWHILE_MS).unref() };
  }

  /** The worker that has been started for this isolated task, if there is one. */
  take({ id, context }: StoredTask): LaunchedWorker | undefined {
    const expected = this.#waiting?.task;
    const worker = this.#giveUp();
    this.#isBrisk = steadyNow() - this.#askedAt < WORTHWHILE_MS;
    this.#askedAt = steadyNow();
    if (expected?.id === id && expected.context.environment === context.environment && worker?.isRunning())
      return worker;
    worker?.dismiss();
    return undefined;
  }

  #giveUp(): LaunchedWorker | undefined {
    const { worker, timer } = this.#waiting ?? {};
    clearTimeout(timer);
    this.#waiting = undefined;
    this.#isBrisk = false;
    return worker;
  }
}
