import { existsSync } from 'node:fs';
import { withLogChunks } from '../attach/adapt.ts';
import { defaultHandlerFor } from '../attach/default-handler.ts';
import { copyLifecycle } from '../attach/lifecycle.ts';
import { isCustom, rebuildHandler } from '../attach/rebuild.ts';
import { sizeOfFile } from '../common/files.ts';
import type { Handler, TaskHandler } from '../handler/handler.ts';
import { byteLogOf } from '../handler/read-log.ts';
import type { Steps } from '../queue/contract.ts';
import type { Site } from '../queue/open.ts';
import { type StatusRecord, statusRecordOf } from '../queue/status-record.ts';
import type { StoredTask } from '../queue/task.ts';
import type { Transaction } from '../queue/transaction.ts';
import { markCopied } from '../queue/transitions/uncopied.ts';
import { persistWithHandler } from './persist.ts';
import { LogPump } from './pump.ts';
import { removeSpool, spoolFileOf } from './spool.ts';

const PUMP_INTERVAL_MS = 25;
const PUMP_PAUSE_AFTER_ERROR_MS = 500;
/** A handler that would not take the log may still take the status. */
const LAST_CHANCE_MS = 3000;

/** The runner's side of one task's handler: it gets the task's output there, and keeps the lifecycle keys current. */
export class Recorder {
  readonly handler: TaskHandler;
  /** The file that the task's output must be appended to. */
  readonly outputFile: string;
  readonly #site: Site;
  readonly #task: StoredTask;
  #pump: LogPump | undefined;
  /** The pump, while it passes output on as that is printed. */
  #livePump: LogPump | undefined;
  #pumpTimer: NodeJS.Timeout | undefined;
  #lastTurn: Promise<unknown> | undefined;
  #isDown = false;

  private constructor(site: Site, task: StoredTask, handler: Handler, outputFile: string, pumpsTo?: Handler) {
    this.#site = site;
    this.#task = task;
    this.handler = withLogChunks(handler);
    this.outputFile = outputFile;
    this.#pump = pumpsTo && new LogPump(site.home, outputFile, pumpsTo);
  }

  /** Only one process at a time may pump a task's log: its worker, or after that one's death whoever ends the attempt. */
  static async open(site: Site, task: StoredTask, { pumps = true } = {}): Promise<Recorder> {
    if (!task.handler) {
      // On a shared queue this file is only the spool.
      const file = site.home.logFile(task.logName ?? task.id);
      const pumpsTo = site.cluster && pumps ? defaultHandlerFor(site, task.id, { isLogKept: true }) : undefined;
      return new Recorder(site, task, defaultHandlerFor(site, task.id), file, pumpsTo);
    }
    const handler = await rebuildHandler(task.handler, task.id);
    await handler.open();
    const logFile = await byteLogOf(handler, 'writeLog')?.logFile?.();
    if (logFile !== undefined) return new Recorder(site, task, handler, logFile);
    return new Recorder(site, task, handler, spoolFileOf(site.home, task.id), pumps ? handler : undefined);
  }

  /** Tells the handler that the attempt has begun, and starts passing output on. */
  async start(): Promise<void> {
    if (this.#task.handler) await this.#copyStatus(async (copy) => void (await copy()));
    this.#livePump = this.#pump;
    this.#pumpAfter(PUMP_INTERVAL_MS);
  }

  /** Runs a call on the handler after all earlier ones, so that a handler need not be safe under overlapping calls. */
  readonly inTurn = <T>(call: () => T): T | Promise<Awaited<T>> => {
    const answer = this.#lastTurn ? (this.#lastTurn.then(call) as Promise<Awaited<T>>) : call();
    if (!(answer instanceof Promise)) return answer;
    const end = (): void => {
      if (this.#lastTurn === turn) this.#lastTurn = undefined;
    };
    const turn: Promise<unknown> = answer.then(end, end);
    this.#lastTurn = turn;
    // A promise of its own, so that a failure which the caller ignores is still an unhandled rejection.
    return answer.then((value) => value);
  };

  /** The same for a write, except that a built-in handler gets it at once: it keeps the order, and merges writes. */
  readonly write = <T>(call: () => T): T | Promise<Awaited<T>> => {
    if (isCustom(this.#task.handler)) return this.inTurn(call);
    const answer = Promise.resolve(call());
    // It may fail before its turn comes, and the caller hears of it then.
    answer.catch(() => undefined);
    return this.inTurn(() => answer) as Promise<Awaited<T>>;
  };

  /** Pending while a call on the handler is. */
  get pendingCalls(): Promise<unknown> | undefined {
    return this.#lastTurn;
  }

  /** Delivers the whole lines that have been printed so far. */
  async catchUp(): Promise<void> {
    while (await this.inTurn(() => this.#livePump?.deliverPiece())) this.#site.queue.notify();
  }

  /** Leaves the rest of the output to `finishLog`. True if it was being passed on until now. */
  stopPumping(): boolean {
    const wasPumping = this.#livePump !== undefined;
    this.#livePump = undefined;
    clearTimeout(this.#pumpTimer);
    return wasPumping;
  }

  /** Stores the rest of the log. If the handler stays down, the answer is a warning. */
  async finishLog({ keepsEmptyFile = false } = {}): Promise<string | undefined> {
    const pump = this.#pump;
    this.#pump = undefined;
    this.stopPumping();
    if (!pump) return undefined;
    // The default handler's log is in the queue's database, which the outcome has to wait for anyway.
    const insists = (): boolean => !this.#task.handler && existsSync(this.#site.home.dir);
    const warning = await pump.finish(async (call) => this.inTurn(call), insists);
    if (warning) this.#isDown = true;
    else if (!keepsEmptyFile || sizeOfFile(this.outputFile) > 0) removeSpool(this.outputFile);
    return warning;
  }

  /** Tells the handler the task's status as the queue has it now, and closes the handler. */
  async publish(): Promise<void> {
    if (!this.#task.handler) return;
    await this.#copyStatus(async (copy) => {
      const problem = await persistWithHandler(copy, this.#isDown ? LAST_CHANCE_MS : undefined);
      return problem && `The handler could not be told the task's status (${problem}).`;
    });
    // All is stored, so a failure to close is no failure of the task.
    await persistWithHandler(async () =>
      Promise.resolve()
        .then(() => this.handler.close())
        .catch(() => undefined),
    );
  }

  // Another process may be copying an older status. Each checks after its own write, so the last one leaves the truth.
  async #copyStatus(insist: (copy: () => unknown) => Promise<string | undefined>): Promise<void> {
    const { queue } = this.#site;
    for (let isCurrent = false; !isCurrent; ) {
      const found = await queue.read((tx) => readStatus(tx, this.#task.id));
      if (!found) return;
      const { task, record } = found;
      const warning = await insist(() => this.inTurn(() => copyLifecycle(this.handler, record, task.revision)));
      isCurrent = await queue.write((tx) => markCopied(tx, task, warning));
    }
  }

  // Unreferenced, so that the pump does not pass for something that the work left pending.
  #pumpAfter(ms: number): void {
    if (!this.#livePump) return;
    const pump = (): Promise<void> =>
      this.catchUp().then(
        () => this.#pumpAfter(PUMP_INTERVAL_MS),
        () => this.#pumpAfter(PUMP_PAUSE_AFTER_ERROR_MS),
      );
    this.#pumpTimer = setTimeout(pump, ms).unref();
  }
}

function* readStatus(tx: Transaction, id: string): Steps<{ task: StoredTask; record: StatusRecord } | undefined> {
  const task = yield* tx.task(id);
  return task && !task.doomed ? { task, record: yield* statusRecordOf(tx, task) } : undefined;
}
