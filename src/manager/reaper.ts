import { sleep } from '../common/alarm.ts';
import { steadyNow } from '../common/clock.ts';
import { errorRecord } from '../common/error-record.ts';
import { readExitNote, removeExitNote } from '../home/exit-notes.ts';
import type { Home } from '../home/home.ts';
import { isAlive, keyOf } from '../process/identity.ts';
import { AttemptProcesses } from '../process/kill.ts';
import { markerOf } from '../process/marker.ts';
import { currentBoot } from '../process/table.ts';
import { signalOfZombie } from '../process/zombie.ts';
import type { Site } from '../queue/open.ts';
import { isAttempt, type RunningTask, type StopRequest } from '../queue/task.ts';
import { deadlineOf, stopIfOverdue } from '../queue/transitions/stop.ts';
import type { Outcome } from '../work/outcome.ts';
import { isScript } from '../work/reference.ts';
import { type ExitNote, untilExitIsNoted, whereLastWordsAre } from '../worker/launch.ts';
import type { Scribes } from './scribes.ts';
import type { Survey } from './survey.ts';

/** How long past its SIGKILL a worker may take to stop a command, before the manager steps in. */
const SUPERVISOR_PATIENCE_MS = 2000;
const LOOK_FOR_DEATHS_MS = 150;
/** A worker's parent, if that is another process, needs a moment to note the signal that killed it. */
const NOTE_PATIENCE_MS = 30;
/** With no survey for this long, the queue counts as out of reach. */
const CUT_OFF_AFTER_MS = 1000;

/** Ends the attempts that can't end themselves: the dead, the cancelled and the timed out. */
export class Reaper {
  readonly #site: Site;
  readonly #scribes: Scribes;
  readonly #onError: (error: unknown) => void;
  /** The attempts that are being ended, by marker, each as it was last seen. */
  readonly #ending = new Map<string, RunningTask>();
  #lookedForDeathsAt = -Infinity;
  #lastSeen = { running: [] as RunningTask[], at: 0 };

  constructor(site: Site, scribes: Scribes, onError: (error: unknown) => void) {
    this.#site = site;
    this.#scribes = scribes;
    this.#onError = onError;
  }

  /** Makes the next inspection look for deaths, however recent the last look was. */
  suspectDeath(): void {
    this.#lookedForDeathsAt = -Infinity;
  }

  async inspect({ running, now }: Survey): Promise<void> {
    this.#lastSeen = { running, at: steadyNow() };
    if (running.some(({ claim }) => claim.stop)) this.#site.cluster?.workersBell.ring();
    const dead = this.#deadHolders(running);
    for (const task of running) {
      const { stop, holder } = task.claim;
      if (this.#ending.has(markerOf(task))) this.#ending.set(markerOf(task), task);
      else if (dead.has(keyOf(holder)) || (stop && this.#mustKill(task, stop, now))) this.#end(task, now);
      else if (!stop && deadlineOf(task) <= now) await this.#site.queue.write((tx) => stopIfOverdue(tx, task));
    }
  }

  /**
   * While the queue is out of reach, kills the commands whose workers have died, before another host retries them.
   * Their attempts are ended once the queue is back.
   */
  killOrphansIfCutOff(): void {
    const { running, at } = this.#lastSeen;
    if (steadyNow() - at < CUT_OFF_AFTER_MS) return;
    for (const task of running) {
      const { command, holder } = task.claim;
      // A command that is gone may have ended in good order, and what it left in the background may stay.
      if (command && !isAlive(holder) && isAlive(command)) new AttemptProcesses(command, markerOf(task)).killNow();
    }
  }

  #deadHolders(running: RunningTask[]): Set<string> {
    if (steadyNow() - this.#lookedForDeathsAt < LOOK_FOR_DEATHS_MS) return new Set();
    this.#lookedForDeathsAt = steadyNow();
    const holders = new Map(running.map(({ claim }) => [keyOf(claim.holder), claim.holder]));
    return new Set([...holders].flatMap(([key, holder]) => (isAlive(holder) ? [] : key)));
  }

  // A worker that runs commands or requests stops them itself, and has others to look after.
  #mustKill(task: RunningTask, stop: StopRequest, now: number): boolean {
    return isScript(task.work) || now > stop.killAt + SUPERVISOR_PATIENCE_MS;
  }

  #end(task: RunningTask, now: number): void {
    const marker = markerOf(task);
    this.#ending.set(marker, task);
    this.#killAndFinish(task, Date.now() - now)
      .catch(this.#onError)
      .finally(() => this.#ending.delete(marker));
  }

  /** `clockOffset` turns the queue's time into this host's. */
  async #killAndFinish(seen: RunningTask, clockOffset: number): Promise<void> {
    // The worker may have finished the attempt after the survey and before its exit.
    const task = await this.#site.queue.read((tx) => tx.task(seen.id));
    if (!isAttempt(task, seen)) return;
    const { holder, command, stop } = task.claim;
    const marker = markerOf(task);

    // Work that exits with success has ended in good order, and what it has started in the background may stay.
    if (stop || this.#noteOn(task)?.outcome.exitCode !== 0) {
      const killAt = (): number => (this.#ending.get(marker)?.claim.stop?.killAt ?? 0) + clockOffset;
      const processes = new AttemptProcesses(isScript(task.work) ? holder : command, marker);
      await processes.end(stop?.signal, killAt);
    }
    // A worker that has stalled can't say how its command ended.
    const signal = stop && command && signalOfZombie(command);
    await untilExitIsNoted(holder);
    if (!this.#noteOn(task)) await sleep(NOTE_PATIENCE_MS);
    const outcome = this.#noteOn(task)?.outcome ?? { ...vanished(this.#site.home, task), signal };
    await this.#scribes.finishDead(task, outcome);
    if (isScript(task.work)) removeExitNote(this.#site.home, keyOf(holder));
  }

  #noteOn(task: RunningTask): ExitNote | undefined {
    const note = readExitNote<ExitNote>(this.#site.home, task.claim.holder);
    return !note?.attempt || markerOf(note.attempt) === markerOf(task) ? note : undefined;
  }
}

function vanished(home: Home, { claim }: RunningTask): Outcome {
  const cause = claim.holder.birth.startsWith(currentBoot())
    ? `was killed, or crashed, as it does when it runs out of memory. ${whereLastWordsAre(home)}`
    : 'was lost when the machine restarted.';
  return { error: errorRecord('WorkerLostError', `The worker (pid ${claim.holder.pid}) ${cause}`) };
}
