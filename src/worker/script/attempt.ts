import { writeFileSync } from 'node:fs';
import { steadyNow } from '../../common/clock.ts';
import type { TaskHandler } from '../../handler/handler.ts';
import { isAttempt, type RunningTask } from '../../queue/task.ts';
import { type Assignment, adoptClassOptions } from '../../queue/transitions/claim.ts';
import { setPercent } from '../../queue/transitions/values.ts';
import type { Recorder } from '../../recording/recorder.ts';
import { classOptionsOf, instantiate } from '../../work/call.ts';
import { loadWork } from '../../work/load.ts';
import { exitOutcome, type Outcome, Verdict } from '../../work/outcome.ts';
import type { ScriptWork } from '../../work/reference.ts';
import type { WorkInstance } from '../../work/types.ts';
import type { Shift } from '../shift.ts';
import type { Hooks } from './hooks.ts';
import type { Leftovers } from './leftovers.ts';
import { Progress } from './progress.ts';
import { StopSignal } from './stop-signal.ts';
import { handlerForWork, type LiveAttempt } from './work-handler.ts';

const LEFTOVER_PATIENCE_MS = 5000;
const LEFTOVER_REMEDY =
  'Await it, or close what keeps it going, such as a database client. To end without waiting, call handler.complete().';
const SECOND_LOOK_MS = 100;

/** One run of JavaScript work in this process, from loading it until nothing of it is pending. */
export class ScriptAttempt implements LiveAttempt {
  readonly task: RunningTask;
  readonly recorder: Recorder;
  isOver = false;
  /** How long the work's own code took. */
  workMs = Infinity;
  /** What the work had pending when the attempt ended. */
  leftPending: string[] = [];
  /** The work did not load or never returned, so the process is in no state for another task. */
  isBroken = false;
  /** Its class wants a lock that is taken, so the task has gone back to wait. */
  wasPutBack = false;

  readonly #shift: Shift;
  readonly #params: string | undefined;
  readonly #verdict = new Verdict();
  #progress: Progress | undefined;
  #stopSignal: StopSignal | undefined;
  #interrupt: (() => void) | undefined;

  constructor(shift: Shift, { task, params }: Assignment, recorder: Recorder) {
    this.#shift = shift;
    this.task = task;
    this.#params = params;
    this.recorder = recorder;
  }

  async run(leftovers: Leftovers, hooks: Hooks): Promise<Outcome> {
    const { recorder } = this;
    hooks.beginWork();
    await new Promise<void>((resolve) => {
      this.#interrupt = resolve;
      leftovers.whenLoopIsEmpty(() =>
        this.crash(new Error('The work awaits a promise that can never settle: nothing is left running that could.')),
      );
      this.#call(handlerForWork(this)).then(resolve);
    });
    leftovers.whenLoopIsEmpty(undefined);

    const hasNothingToWaitFor = (): boolean => this.#verdict.isSettled && !recorder.pendingCalls;
    do {
      if (this.flushProgress() ?? recorder.pendingCalls) await recorder.pendingCalls;
      this.leftPending = await leftovers.settle(LEFTOVER_PATIENCE_MS, hasNothingToWaitFor);
    } while (recorder.pendingCalls && this.leftPending.length === 0);
    if (this.leftPending.length > 0 && !hasNothingToWaitFor() && recorder.stopPumping()) {
      // What is pending may be the handler's, if it is working through a backlog of output.
      await recorder.pendingCalls;
      this.leftPending = await leftovers.settle(SECOND_LOOK_MS, hasNothingToWaitFor);
    }
    if (this.flushProgress() ?? recorder.pendingCalls) await recorder.pendingCalls;

    if (this.leftPending.length > 0 && !this.#verdict.isSettled) {
      const what = this.leftPending.join(' and ');
      const problem = `the work returned with ${what} still pending, which was cut off after 5 seconds.`;
      writeFileSync(2, `taskfork: ${problem} ${LEFTOVER_REMEDY}\n`);
    }
    this.#stopSignal?.dispose();
    if (hooks.hasListeners()) await this.#runExitListeners(hooks);
    this.isOver = true;
    return this.outcomeAt(Number(process.exitCode ?? 0), false);
  }

  get signal(): AbortSignal {
    this.#stopSignal ??= new StopSignal(() => this.#reasonToStop());
    // A signal that is first asked for after the end must not listen on behalf of the next task.
    if (this.isOver) this.#stopSignal.dispose();
    return this.#stopSignal.signal;
  }

  complete(result: unknown): void {
    this.#verdict.complete(result);
  }

  fail(reason: unknown): void {
    this.#verdict.fail(reason);
  }

  setPercent(percent: number): Promise<void> {
    this.#progress ??= new Progress((latest) => this.#storePercent(latest));
    return this.#progress.report(percent);
  }

  flushProgress(): unknown {
    return this.#progress?.flush();
  }

  /** Fails the attempt now, whether or not the work has returned. */
  crash(error: unknown): void {
    this.#verdict.fail(error);
    this.isBroken = true;
    this.#interrupt?.();
  }

  /** The outcome, given the exit code that the work has set or, with `isExiting`, is exiting with. */
  outcomeAt(exitCode: number, isExiting: boolean): Outcome {
    const { outcome } = this.#verdict;
    return exitCode === 0 && !isExiting ? outcome : { ...exitOutcome('The work', exitCode, undefined), ...outcome };
  }

  async #call(handler: TaskHandler): Promise<void> {
    let instance: WorkInstance | undefined;
    try {
      const work = await loadWork(this.task.work as ScriptWork);
      instance = instantiate(work);
      const params = this.#params === undefined ? {} : JSON.parse(this.#params);
      const hasOptions = this.task.unseen && (instance.getMaximumAttempts || instance.getLockIdentifier);
      if (hasOptions && !(await this.#adoptOptions(instance, params))) return;
      const startedAt = steadyNow();
      this.#verdict.returned(await instance.handle(params, handler));
      this.workMs = steadyNow() - startedAt;
    } catch (error) {
      this.#verdict.fail(error);
      // Node remembers a failed import, and the file may have been mended by the next task.
      if (!instance) this.isBroken = true;
    }
  }

  /** Ahead of the exit, so that what they flush is in the log before the outcome is stored. */
  async #runExitListeners(hooks: Hooks): Promise<void> {
    const { recorder } = this;
    // A handler may have a listener of its own while it writes, as JsonHandler does.
    recorder.stopPumping();
    await recorder.pendingCalls;
    if (!hooks.hasListeners()) return;
    try {
      hooks.runExitListeners(Number(process.exitCode ?? (this.#verdict.outcome.error ? 1 : 0)));
    } catch (error) {
      this.crash(error);
    }
    this.flushProgress();
    await recorder.pendingCalls;
  }

  async #adoptOptions(instance: WorkInstance, params: unknown): Promise<boolean> {
    const options = await classOptionsOf(instance, params);
    this.wasPutBack = !(await this.#shift.write((tx) => adoptClassOptions(tx, this.task, options)));
    return !this.wasPutBack;
  }

  async #storePercent(percent: number): Promise<void> {
    const { handler, inTurn } = this.recorder;
    await inTurn(async () => {
      // The default handler keeps it in the queue already.
      if (this.task.handler) await this.#shift.site.queue.write((tx) => setPercent(tx, this.task.id, percent));
      await handler.set('percent', percent);
    });
  }

  async #reasonToStop(): Promise<string | undefined> {
    const current = await this.#shift.read((tx) => tx.task(this.task.id));
    return isAttempt(current, this.task) ? current.claim.stop?.message : 'The attempt has lost its claim.';
  }
}
