import { steadyNow } from '../common/clock.ts';
import type { Steps } from '../queue/contract.ts';
import type { StoredTask } from '../queue/task.ts';
import type { Transaction } from '../queue/transaction.ts';
import { nextInLine } from '../queue/transitions/next.ts';
import type { LaunchedWorker } from '../worker/launch.ts';

/** Slots that change hands less often than this gain nothing from it. */
const WORTHWHILE_MS = 500;
const TASKS_AHEAD = 2;

/** While isolated tasks follow each other closely, the workers of the next ones start up before their slots are free. */
export class HeadStart {
  readonly #waiting = new Map<string, LaunchedWorker>();
  #lastStarts = [-Infinity, -Infinity];

  get isWorthwhile(): boolean {
    return steadyNow() - (this.#lastStarts[0] as number) < WORTHWHILE_MS;
  }

  /** Forks a worker for the task, unless it has one. */
  give(task: StoredTask, fork: () => LaunchedWorker | undefined): void {
    const key = keyOf(task);
    const worker = this.#waiting.has(key) ? undefined : fork();
    if (!worker) return;
    this.#waiting.set(key, worker);
    setTimeout(() => this.#remove(key)?.dismiss(), WORTHWHILE_MS).unref();
  }

  /** Call this as an isolated task starts. It gives the worker that is waiting for it, if there is one. */
  take(task: StoredTask): LaunchedWorker | undefined {
    this.#lastStarts = [this.#lastStarts[1] as number, steadyNow()];
    const worker = this.#remove(keyOf(task));
    return worker?.isRunning() ? worker : undefined;
  }

  #remove(key: string): LaunchedWorker | undefined {
    const worker = this.#waiting.get(key);
    this.#waiting.delete(key);
    return worker;
  }
}

/** The isolated tasks among the next to start. */
export function* isolatedAhead(tx: Transaction): Steps<StoredTask[]> {
  const line = (yield* nextInLine(tx))?.line;
  const tasks = line === undefined ? [] : yield* tx.find({ by: 'line', line, limit: TASKS_AHEAD });
  return tasks.filter(({ isolate }) => isolate);
}

// A retry can give a task another environment.
function keyOf({ id, context }: StoredTask): string {
  return `${id} ${context.environment}`;
}
