// Commands and HTTP requests run no JavaScript of the user's, so one worker runs many at once, and stops them itself.

import { MAX_TIMER_MS } from '../../common/alarm.ts';
import { steadyNow } from '../../common/clock.ts';
import { logFailedAttempt } from '../../delivery/failure-log.ts';
import { thisProcess } from '../../process/identity.ts';
import type { Steps } from '../../queue/contract.ts';
import { isAttempt, type RunningTask, type StopRequest, type StoredTask } from '../../queue/task.ts';
import type { Transaction } from '../../queue/transaction.ts';
import { type Assignment, claimNext } from '../../queue/transitions/claim.ts';
import { finish, finishDead } from '../../queue/transitions/finish.ts';
import { stopIfOverdue } from '../../queue/transitions/stop.ts';
import { Recorder } from '../../recording/recorder.ts';
import { failure, type Outcome } from '../../work/outcome.ts';
import type { Shift } from '../shift.ts';
import { failUnopened } from '../unopened.ts';
import type { Runner, Supervised } from './runner.ts';

const LOOK_FOR_STOPS_MS = 25;
/** Starting a command blocks for a moment, and a claimed task should not wait for hundreds of those. */
const CLAIMS_AT_ONCE = 32;
/** Well within the time after which the manager ends a stopped attempt without its worker. */
const CLAIM_IS_FRESH_MS = 500;

interface Ended {
  task: RunningTask;
  outcome: Outcome;
  wasStopped: boolean;
  /** Gets the stop request that arrived too late for the attempt to have seen it, if there is one. */
  done(lateStop: StopRequest | undefined): void;
}

export async function superviseAll(
  shift: Shift,
  kind: 'command' | 'http',
  first: Assignment | undefined,
): Promise<void> {
  const runner = kind === 'http' ? (await import('./http.ts')).runHttp : (await import('./command.ts')).runCommand;
  const supervisor = new Supervisor(shift, runner);
  shift.listen();
  let claimed = first ? [first] : await supervisor.awaitClaims();
  for (; claimed; claimed = await supervisor.awaitClaims()) await supervisor.runUntilIdle(claimed);
}

class Supervisor {
  readonly #shift: Shift;
  readonly #runner: Runner;
  /** Attempts that have not ended, with a way to stop each. */
  readonly #running = new Map<RunningTask, (request: StopRequest) => void>();
  #ended: Ended[] = [];
  /** Attempts from their claim until their handler has their outcome. */
  #open = 0;
  #lookedForStopsAt = 0;
  #owesLookForStops = false;
  /** No later than the latest claims. The first was made after this process began. */
  #claimedAt = 0;

  constructor(shift: Shift, runner: Runner) {
    this.#shift = shift;
    this.#runner = runner;
  }

  awaitClaims(): Promise<Assignment[] | undefined> {
    return this.#shift.waitForWork(async () => {
      const claimed = await this.#exchange();
      return claimed.length > 0 ? claimed : undefined;
    });
  }

  async runUntilIdle(first: Assignment[]): Promise<void> {
    for (let claimed = first; claimed.length > 0 || this.#open > 0; ) {
      for (const assignment of claimed) this.#begin(assignment);
      await this.#shift.sleep(this.#owesLookForStops ? LOOK_FOR_STOPS_MS : Infinity);
      // Lets all that has ended in this turn of the loop share one transaction.
      await new Promise(setImmediate);
      await this.#passOnStops();
      claimed = this.#ended.length > 0 || (await this.#shift.look()).isWanted ? await this.#exchange() : [];
    }
  }

  #begin(assignment: Assignment): void {
    this.#open++;
    this.#supervise(assignment).finally(() => {
      this.#shift.lease?.reported(assignment.task);
      if (--this.#open === 0) this.#shift.alarm.ring();
    });
  }

  async #supervise(assignment: Assignment): Promise<void> {
    const { task } = assignment;
    const claimedAt = this.#claimedAt;
    const { lease, site } = this.#shift;
    if (lease) await lease.begin(task);
    let recorder: Recorder;
    let attempt: Supervised;
    let wasStopped = false;
    try {
      recorder = await Recorder.open(site, task);
      await recorder.start();
      // After a slow start, the attempt may have been reported as over, and must not begin now.
      if (steadyNow() - claimedAt > CLAIM_IS_FRESH_MS) {
        const stop = stopRequestFor(task, await this.#shift.read((tx) => tx.task(task.id)));
        wasStopped = stop !== undefined;
        if (stop?.reason === 'timeout' && task.work.kind === 'http') {
          logFailedAttempt(site.home, task, recorder.outputFile, stop.message);
        }
      }
      attempt = wasStopped ? neverStarted() : this.#runner(this.#shift, assignment, recorder.outputFile);
    } catch (error) {
      return failUnopened(this.#shift, task, error);
    }

    this.#running.set(task, (request) => {
      wasStopped = true;
      // A runner goes by this host's clock.
      const clockOffset = site.cluster ? Date.now() - site.cluster.now() : 0;
      attempt.stop({ ...request, killAt: request.killAt + clockOffset });
    });
    const timer = this.#enforceTimeout(task);
    const outcome = await attempt.outcome.catch(failure);
    clearTimeout(timer);
    this.#running.delete(task);
    lease?.ended(task);
    outcome.warning = await recorder.finishLog();

    const lateStop = await this.#report(task, outcome, wasStopped);
    if (lateStop) {
      await attempt.stop(lateStop);
      await this.#report(task, outcome, true);
    }
    await recorder.publish();
  }

  #report(task: RunningTask, outcome: Outcome, wasStopped: boolean): Promise<StopRequest | undefined> {
    return new Promise((done) => {
      this.#ended.push({ task, outcome, wasStopped, done });
      this.#shift.alarm.ring();
    });
  }

  // The manager would too, but a request that hangs should not depend on there being one.
  #enforceTimeout(task: RunningTask): NodeJS.Timeout | undefined {
    if (task.timeout === undefined) return undefined;
    const stop = async (): Promise<void> => {
      const request = await this.#shift.write((tx) => stopIfOverdue(tx, task));
      if (request) this.#running.get(task)?.(request);
    };
    return setTimeout(stop, Math.min(task.timeout, MAX_TIMER_MS));
  }

  async #passOnStops(): Promise<void> {
    this.#owesLookForStops = steadyNow() - this.#lookedForStopsAt < LOOK_FOR_STOPS_MS;
    if (this.#running.size === 0 || this.#owesLookForStops) return;
    const attempts = [...this.#running];
    const current = await this.#shift.read((tx) => tx.tasks(attempts.map(([{ id }]) => id)));
    this.#lookedForStopsAt = steadyNow();
    for (const [index, [task, stop]] of attempts.entries()) {
      const request = stopRequestFor(task, current[index]);
      if (request) stop(request);
    }
  }

  /** Finishes the attempts that have ended and claims new ones, in one transaction. */
  async #exchange(): Promise<Assignment[]> {
    const ended = this.#ended;
    this.#ended = [];
    this.#claimedAt = steadyNow();
    const { workerKey } = this.#shift;
    const { lateStops, claimed } = await this.#shift.write(function* (tx) {
      yield* tx.tasks(ended.map(({ task }) => task.id));
      const lateStops: (StopRequest | undefined)[] = [];
      for (const attempt of ended) lateStops.push(yield* finishOrLearnOfStop(tx, attempt));

      const claimed: Assignment[] = [];
      while (workerKey !== undefined && claimed.length < CLAIMS_AT_ONCE) {
        const next = yield* claimNext(tx, { holder: thisProcess() }, workerKey);
        if (!next) break;
        claimed.push(next);
      }
      tx.isRoutine = claimed.length > 0 && claimed.length === ended.length;
      return { lateStops, claimed };
    });
    for (const [index, { done }] of ended.entries()) done(lateStops[index]);
    return claimed;
  }
}

const CLAIM_LOST: StopRequest = { reason: 'cancel', message: 'The claim is lost.', signal: 'SIGKILL', killAt: 0 };

function stopRequestFor(task: RunningTask, stored: StoredTask | undefined): StopRequest | undefined {
  return isAttempt(stored, task) ? stored.claim.stop : CLAIM_LOST;
}

function neverStarted(): Supervised {
  return { outcome: Promise.resolve({}), stop: () => {} };
}

function* finishOrLearnOfStop(tx: Transaction, { task, outcome, wasStopped }: Ended): Steps<StopRequest | undefined> {
  const { id, claims } = task;
  const ended = yield* wasStopped ? finishDead(tx, task, outcome, thisProcess()) : finish(tx, { id, claims, outcome });
  const stored = ended ? undefined : yield* tx.task(id);
  return isAttempt(stored, task) ? stored.claim.stop : undefined;
}
