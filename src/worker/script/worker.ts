import { InvalidInputError, messageOf } from '../../common/errors.ts';
import { currentUmask } from '../../common/umask.ts';
import { writeExitNote } from '../../home/exit-notes.ts';
import { ensureManager } from '../../home/presence.ts';
import { thisProcess } from '../../process/identity.ts';
import { AttemptProcesses } from '../../process/kill.ts';
import { attemptVariables, markerOf } from '../../process/marker.ts';
import type { Context, RunningTask } from '../../queue/task.ts';
import { type Assignment, claimNext } from '../../queue/transitions/claim.ts';
import type { Report } from '../../queue/transitions/finish.ts';
import { Recorder } from '../../recording/recorder.ts';
import type { Outcome } from '../../work/outcome.ts';
import { setEnclosingWorker } from '../enclosing.ts';
import type { ExitNote } from '../launch.ts';
import type { Shift } from '../shift.ts';
import { failUnopened } from '../unopened.ts';
import { ScriptAttempt } from './attempt.ts';
import { Environment } from './environment.ts';
import { Hooks } from './hooks.ts';
import { Leftovers, SUBPROCESS } from './leftovers.ts';
import { LoadedFiles } from './loaded-files.ts';
import { OldTimers } from './old-timers.ts';
import { Output } from './output.ts';
import { Rush } from './rush.ts';
import { Streams } from './streams.ts';
import { Traces } from './traces.ts';

/** The worker is to exit. */
const RETIRE = 'retire';
/** The C library never frees a variable's old values, and each task sets two. That is 20 MB by then. */
const MOST_TASKS = 100_000;

type Next = Assignment | undefined | typeof RETIRE;

/** Runs JavaScript tasks in this process, one at a time, for as long as each leaves it as it found it. */
export class ScriptWorker {
  readonly #shift: Shift;
  readonly #output: Output;
  readonly #hooks = new Hooks();
  readonly #leftovers = new Leftovers(this.#hooks);
  readonly #environment = new Environment();
  readonly #umask = currentUmask();
  readonly #streams = new Streams();
  readonly #oldTimers: OldTimers | undefined;
  readonly #rush: Rush;
  readonly #files: LoadedFiles | undefined;
  #traces: Traces | undefined;
  #context: Context | undefined;
  #attempt: ScriptAttempt | undefined;
  #tasksRun = 0;

  constructor(shift: Shift) {
    this.#shift = shift;
    this.#output = new Output(shift.site.home);
    this.#rush = new Rush(shift.timings);
    this.#files = shift.site.cluster && new LoadedFiles();
    if (shift.workerKey !== undefined) this.#oldTimers = new OldTimers(shift.site.home.ownLog);
  }

  async work(first: Assignment | undefined): Promise<void> {
    if (this.#shift.workerKey !== undefined) {
      this.#environment.watch();
      this.#traces = new Traces();
    }
    process.on('uncaughtException', (error) => this.#onUncaught(error));
    process.on('exit', (exitCode) => this.#onExit(exitCode));
    this.#hooks.watch();

    for (let next: Next = first; next !== RETIRE; ) {
      next = next ? await this.#run(next) : ((await this.#shift.waitForWork(() => this.#claim())) ?? RETIRE);
    }
    this.#output.dropSpare();
  }

  async #claim(): Promise<Next> {
    if (this.#oldTimers?.haveFailed || this.#hooks.areLeft || this.#files?.anyChanged()) return RETIRE;
    const claimant = { holder: thisProcess(), spareLog: this.#output.spareLog() };
    return this.#shift.write((tx) => {
      tx.isRoutine = true;
      return claimNext(tx, claimant, this.#shift.workerKey as string);
    });
  }

  async #run(assignment: Assignment): Promise<Next> {
    const { task } = assignment;
    const { lease } = this.#shift;
    if (lease) await lease.begin(task);
    this.#files?.note(task);
    let recorder: Recorder;
    try {
      recorder = await this.#prepare(task);
    } catch (error) {
      await failUnopened(this.#shift, task, error);
      return RETIRE;
    }

    const attempt = new ScriptAttempt(this.#shift, assignment, recorder);
    const cwd = process.cwd();
    this.#attempt = attempt;
    this.#oldTimers?.beginTask(task.id);
    const outcome = await attempt.run(this.#leftovers, this.#hooks);
    this.#oldTimers?.endTask();
    this.#streams.flush();
    if (attempt.leftPending.includes(SUBPROCESS)) await processesOf(task).end();
    const isOver = !attempt.isBroken && attempt.leftPending.length === 0;
    const isClean = isOver && ++this.#tasksRun < MOST_TASKS && this.#isAsFound(task, cwd);
    if (isOver) lease?.ended(task);
    // A subprocess that nobody waited for could still write to the file.
    const keepsEmptyFile = isClean && task.logIsOnLoan && !this.#traces?.startedProcesses;
    outcome.warning = await recorder.finishLog({ keepsEmptyFile });

    const next = await this.#finish(attempt, outcome, isClean, keepsEmptyFile && this.#output.isEmpty());
    lease?.reported(task);
    await recorder.publish();
    return next;
  }

  async #prepare(task: RunningTask): Promise<Recorder> {
    const { site } = this.#shift;
    const { context } = task;
    // Entered again for each task, in case it has been removed or replaced, except in a rush.
    if (context !== this.#context || !this.#rush.isOn) this.#enter(context);
    this.#environment.set(attemptVariables(task));
    this.#traces?.reset();

    const recorder = await Recorder.open(site, task);
    await this.#output.redirect(recorder.outputFile);
    await recorder.start();
    this.#leftovers.setBaseline(task.handler ? process.getActiveResourcesInfo() : []);
    return recorder;
  }

  #enter(context: Context): void {
    this.#context = context;
    enterDirectory(context.cwd);
    if (!this.#traces) return;
    setEnclosingWorker({
      home: this.#shift.site.home.queueDir,
      context,
      environmentIsIntact: () => this.#environment.isIntact,
    });
  }

  /** Ends the attempt and, in the same transaction if nothing stands between, claims the next. */
  async #finish(attempt: ScriptAttempt, outcome: Outcome, isClean: boolean, logIsEmpty?: boolean): Promise<Next> {
    const { task } = attempt;
    const report: Report = { id: task.id, claims: task.claims, outcome, logIsEmpty };
    this.#rush.note(attempt.workMs);
    const isRushing = this.#rush.isOn;
    // A handler of the task's own has to be told the outcome first.
    const workerKey = isClean && !task.handler && !this.#files?.anyChanged() ? this.#shift.workerKey : undefined;

    const { isFinished, spareLog, next } = await this.#shift.handOver({
      report,
      holder: thisProcess(),
      workerKey,
      isRushing,
    });
    this.#attempt = undefined;
    if (spareLog !== undefined) this.#output.keepAsSpare(spareLog);

    // Asked to stop. The manager ends the attempt once this process and the rest of them are gone.
    if (!isFinished && !attempt.wasPutBack) process.exit(0);
    return isClean && isFinished ? next : RETIRE;
  }

  #isAsFound(task: RunningTask, cwd: string): boolean {
    const traces = this.#traces;
    if (!traces || !this.#environment.isIntact || process.exitCode || currentDirectory() !== cwd) return false;
    if (this.#streams.areSpoiled || this.#oldTimers?.haveFailed || currentUmask() !== this.#umask) return false;
    if (this.#hooks.areLeft) return false;
    // Stopping a later task would kill what this one left running.
    return !traces.startedProcesses || processesOf(task).find().length === 0;
  }

  #onUncaught(error: unknown): void {
    if (this.#oldTimers?.absorb(error)) return;
    // The work has a listener of its own, and so has dealt with it.
    if (process.listenerCount('uncaughtException') > 1) return;
    if (!this.#attempt) throw error;
    this.#attempt.crash(error);
  }

  // The work called process.exit(). Nothing async can run any more, so the manager takes it from here.
  #onExit(exitCode: number): void {
    if (!this.#attempt) return;
    const { id, claims } = this.#attempt.task;
    const { home } = this.#shift.site;
    const note: ExitNote = { attempt: { id, claims }, outcome: this.#attempt.outcomeAt(Number(exitCode), true) };
    writeExitNote(home, thisProcess(), note);
    ensureManager(home);
  }
}

function processesOf(task: RunningTask): AttemptProcesses {
  return new AttemptProcesses(thisProcess(), markerOf(task));
}

function enterDirectory(cwd: string): void {
  try {
    process.chdir(cwd);
  } catch (error) {
    throw new InvalidInputError(`The working directory ${cwd} can't be entered (${messageOf(error).split(',')[0]}).`);
  }
}

function currentDirectory(): string | undefined {
  try {
    return process.cwd();
  } catch {
    return undefined;
  }
}
