import { steadyNow } from '../common/clock.ts';
import { errorRecord } from '../common/error-record.ts';
import { messageOf } from '../common/errors.ts';
import { environmentFor } from '../home/environments.ts';
import { thisProcess } from '../process/identity.ts';
import { localize } from '../queue/hosts/localize.ts';
import { runningOnThisHost } from '../queue/listing.ts';
import type { Site } from '../queue/open.ts';
import type { RunningTask, StoredTask } from '../queue/task.ts';
import { timingsOf } from '../queue/timings.ts';
import { claim } from '../queue/transitions/claim.ts';
import { finishDead } from '../queue/transitions/finish.ts';
import { nextOfAnyKind } from '../queue/transitions/next.ts';
import { slotsOfHost } from '../queue/transitions/slots.ts';
import { isCommand } from '../work/reference.ts';
import { type LaunchedWorker, launchWorker } from '../worker/launch.ts';
import { Crew } from './crew.ts';
import { HeadStart, isolatedAhead } from './head-start.ts';
import type { Survey } from './survey.ts';

/** How long a task is left to a worker that could take it, before another is started. */
const PATIENCE_MS = 1500;
/** More workers than these would only slow a machine that is too busy to run them. */
const COMPLETE_CREW_PATIENCE_MS = 5000;
const LAUNCHES_AT_ONCE = 8;
/** A fork blocks its worker, so from this many waiting tasks on, commands get a second one. */
const LONG_QUEUE = 200;

/** Starts workers for the tasks that no worker is about to claim by itself. */
export class Dispatcher {
  readonly #site: Site;
  readonly #onWorkerExit: () => void;
  readonly #crew: Crew;
  readonly #headStart = new HeadStart();
  /** When each task was first left to an existing worker. */
  #leftSince = new Map<string, number>();

  constructor(site: Site, onWorkerExit: () => void) {
    this.#site = site;
    this.#onWorkerExit = onWorkerExit;
    this.#crew = new Crew(timingsOf(site.queue.host));
  }

  /** Returns how soon it should be called again. */
  async dispatch({ running: runningAtFirst, pending }: Survey): Promise<number> {
    const crew = this.#crew;
    let running = [...runningAtFirst];
    const leftSince = new Map<string, number>();
    let againInMs = Infinity;
    const needsWorker = (task: StoredTask, patienceMs: number): boolean => {
      const growthInMs = crew.timeUntilGrowth(task);
      if (growthInMs > 0) {
        againInMs = Math.min(againInMs, growthInMs);
        return false;
      }
      const wanted = pending >= LONG_QUEUE && isCommand(task.work) ? 2 : 1;
      if (crew.countAvailable(task, running) < wanted) return true;
      const since = this.#leftSince.get(task.id) ?? steadyNow();
      leftSince.set(task.id, since);
      return steadyNow() - since > patienceMs;
    };

    for (let launches = 0; launches < LAUNCHES_AT_ONCE; launches++) {
      const next = await this.#site.queue.read(function* (tx) {
        const isCrewComplete = crew.isComplete(slotsOfHost(tx));
        // A worker that was busy at the survey may be free by now.
        if (isCrewComplete) running = yield* runningOnThisHost(tx);
        const patienceMs = isCrewComplete ? COMPLETE_CREW_PATIENCE_MS : PATIENCE_MS;
        return yield* nextOfAnyKind(tx, (task) => needsWorker(task, patienceMs));
      });
      const claimed = next && (await this.#launch(localize(this.#site.queue.host, next.task)));
      if (!claimed) break;
      running.push(claimed);
    }
    // On a shared queue, the next task may well go to another host.
    if (this.#headStart.isWorthwhile && !this.#site.cluster) await this.#startAhead();
    this.#leftSince = leftSince;
    if (leftSince.size > 0) this.#site.cluster?.workersBell.ring();
    return againInMs;
  }

  async #startAhead(): Promise<void> {
    for (const task of await this.#site.queue.read(isolatedAhead)) this.#headStart.give(task, () => this.#fork(task));
  }

  async #launch(task: StoredTask): Promise<RunningTask | undefined> {
    const { queue } = this.#site;
    let worker: LaunchedWorker | undefined;
    let problem = `the system is out of processes or memory, or ${task.context.node} can't be run`;
    try {
      worker = (task.isolate && this.#headStart.take(task)) || this.#fork(task);
    } catch (error) {
      problem = messageOf(error);
    }
    if (worker) this.#track(worker, task);

    const claimant = { holder: worker?.identity ?? thisProcess() };
    const error = errorRecord('SpawnError', `No worker could be started: ${problem}.`);
    try {
      const started = await queue.write(function* (tx) {
        const next = yield* nextOfAnyKind(tx, ({ id }) => id === task.id);
        const claimed = next && (yield* claim(tx, next, claimant));
        if (claimed && !worker) yield* finishDead(tx, claimed, { error });
        return worker && claimed;
      });
      // Another worker or host was quicker. This one would spend its start on finding that out.
      if (!started) worker?.dismiss();
      return started;
    } finally {
      worker?.release();
    }
  }

  #fork(task: StoredTask): LaunchedWorker | undefined {
    const { home } = this.#site;
    return launchWorker(home, task.id, task, () => environmentFor(home, task.context));
  }

  #track({ child, identity }: LaunchedWorker, task: StoredTask): void {
    if (!task.isolate) this.#crew.add(identity, task);
    child.once('exit', () => {
      this.#crew.remove(identity);
      this.#onWorkerExit();
    });
  }
}
