import { Alarm, sleep } from '../common/alarm.ts';
import { steadyNow } from '../common/clock.ts';
import { messageOf } from '../common/errors.ts';
import { maskPasswords } from '../common/mask.ts';
import { type Home, idleTime } from '../home/home.ts';
import { offerInstall, watchInstall } from '../home/installs.ts';
import { announceManager, announceOutgoingManager, withdrawManager } from '../home/presence.ts';
import { openSite, type Site } from '../queue/open.ts';
import { releaseDue } from '../queue/transitions/place.ts';
import { deadlineOf } from '../queue/transitions/stop.ts';
import type { Planner } from '../schedule/planner.ts';
import { Dispatcher } from './dispatcher.ts';
import { standForElection, watchOver } from './election.ts';
import { keepHouse, keepsEnvironmentsForOthers, removeAbandonedEnvironments } from './housekeeping.ts';
import { Peers } from './peers.ts';
import { Reaper } from './reaper.ts';
import { Scribes } from './scribes.ts';
import { findSuccessor } from './succession.ts';
import { hasWork, type Survey, survey } from './survey.ts';

const POLL_WHILE_RUNNING_MS = 200;
const POLL_MS = 1000;
/** Idle workers hear the same bell, and should get to the queue first. */
const LEAST_PAUSE_MS = 3;
const LONGEST_PAUSE_MS = 50;
const HOUSEKEEPING_MS = 5000;

interface ManagerOptions {
  idlesOut: boolean;
  /** Called once this process is the manager. */
  onElected?(): void;
}

/** Why a process is no longer the manager. */
type Ending = 'stopped' | 'not elected' | 'uninstalled';

/** Is the home's manager until it idles out, gets SIGTERM or SIGINT, or loses its own files. */
export async function runManager(home: Home, { idlesOut, onElected }: ManagerOptions): Promise<Ending> {
  const isInstalled = watchInstall();
  const site = await openSite(home);
  const manager = new Manager(site, idlesOut ? idleTime() : Infinity);
  process.once('SIGTERM', manager.stop).once('SIGINT', manager.stop);
  const lock = await standForElection(home);
  try {
    if (!lock) return 'not elected';
    offerInstall(home);
    onElected?.();
    if (await manager.run(isInstalled)) return 'stopped';
    // Every worker that it forked from now on would fail its task.
    announceOutgoingManager(home);
    withdrawManager(home);
    console.error(`${new Date().toISOString()} manager: its copy of taskfork or Node is gone, so it steps down.`);
    if (site.queue.host.isGuest !== false && !hasWork(await site.queue.read(survey))) return 'uninstalled';
  } finally {
    withdrawManager(home);
    await site.queue.close();
    lock?.close();
  }
  process.off('SIGTERM', manager.stop).off('SIGINT', manager.stop);
  if (manager.isStopping) return 'stopped';
  await findSuccessor(home);
  return 'uninstalled';
}

class Manager {
  isStopping = false;
  readonly #site: Site;
  readonly #idleMs: number;
  readonly #alarm = new Alarm();
  readonly #scribes: Scribes;
  readonly #reaper: Reaper;
  readonly #dispatcher: Dispatcher;
  readonly #peers: Peers | undefined;
  #planner: Planner | undefined;
  #busyAt = steadyNow();
  #keptHouseAt = steadyNow();
  #restUntil = 0;
  #lastError = '';

  constructor(site: Site, idleMs: number) {
    this.#site = site;
    this.#idleMs = idleMs;
    this.#scribes = new Scribes(site, this.#report);
    this.#reaper = new Reaper(site, this.#scribes, this.#report);
    this.#peers = site.cluster && new Peers(site.queue, site.cluster, this.#scribes, this.#report);
    this.#dispatcher = new Dispatcher(site, () => {
      this.#reaper.suspectDeath();
      this.#alarm.ring();
    });
  }

  readonly stop = (): void => {
    this.isStopping = true;
    this.#alarm.ring();
  };

  /** False if it has ended because `isInstalled` said no. */
  async run(isInstalled: () => boolean): Promise<boolean> {
    const stopListening = this.#site.queue.onChange(this.#alarm.ring);
    const isAtHome = watchOver(this.#site.home);
    // Apart from the loop, which stalls while the server does not answer.
    const orphanWatch = this.#site.cluster && setInterval(this.#killOrphans, POLL_MS);
    let hasItsFiles = true;
    while (!this.isStopping && isAtHome()) {
      hasItsFiles = isInstalled();
      if (!hasItsFiles) break;
      this.#alarm.clear();
      const wakeInMs = await this.#tick().catch((error) => this.#report(error) ?? POLL_MS);
      if (!this.isStopping) await this.#alarm.sleep(wakeInMs);
      await sleep(Math.min(Math.max(LEAST_PAUSE_MS, this.#restUntil - steadyNow()), LONGEST_PAUSE_MS));
    }
    clearInterval(orphanWatch);
    stopListening();
    await this.#planner?.close();
    return hasItsFiles;
  }

  readonly #killOrphans = (): void => {
    try {
      this.#reaper.killOrphansIfCutOff();
    } catch (error) {
      this.#report(error);
    }
  };

  /** Does all that is due, and returns how long it may sleep. */
  async #tick(): Promise<number> {
    const { queue } = this.#site;
    const startedAt = steadyNow();
    const seen = await queue.read(survey, { mayLag: true });
    // However busy the queue is, looking at it takes only a small part of a core.
    this.#restUntil = startedAt + 4 * (steadyNow() - startedAt);
    if (seen.nextDueAt <= seen.now) await queue.write(releaseDue);
    await this.#reaper.inspect(seen);
    const dispatchInMs = seen.hasStartable ? await this.#dispatcher.dispatch(seen) : Infinity;
    await this.#scribes.copy(seen.uncopied);
    const planInMs = await this.#plan(seen).catch((error) => this.#report(error) ?? POLL_MS);
    if (steadyNow() - this.#keptHouseAt >= HOUSEKEEPING_MS && !(await keepHouse(this.#site))) {
      this.#keptHouseAt = steadyNow();
    }

    // A host that has joined a shared queue has nobody to start its manager again.
    const isNeeded = (await this.#peers?.look()) || queue.host.isGuest === false || hasWork(seen);
    if (isNeeded) this.#busyAt = steadyNow();
    const idleOutInMs = isNeeded ? Infinity : this.#busyAt + this.#idleMs - steadyNow();
    if (idleOutInMs <= 0) await this.#retire();
    return Math.min(timeUntilDue(seen), seen.rushLeftMs, dispatchInMs, planInMs, idleOutInMs);
  }

  /** Sees to the started schedules, and returns how soon they need it again. */
  async #plan({ now, nextScheduleAt }: Survey): Promise<number> {
    if (nextScheduleAt === undefined) return Infinity;
    const startedAt = steadyNow();
    this.#planner ??= new (await import('../schedule/planner.ts')).Planner(this.#site, this.#alarm.ring);
    const reloadInMs = await this.#planner.tick(nextScheduleAt <= now);
    return Math.min(reloadInMs, nextScheduleAt - now - (steadyNow() - startedAt));
  }

  async #retire(): Promise<void> {
    const { home, queue } = this.#site;
    while (await keepHouse(this.#site));
    if (await keepsEnvironmentsForOthers(this.#site)) {
      this.#busyAt = steadyNow() + POLL_MS;
      return;
    }
    await removeAbandonedEnvironments(this.#site);
    withdrawManager(home);
    try {
      if (!hasWork(await queue.read(survey))) this.isStopping = true;
    } finally {
      if (!this.isStopping) announceManager(home);
    }
    // A whole task may have come and gone meanwhile, and its environment must not stay on disk.
    if (this.isStopping) await keepHouse(this.#site);
  }

  // A full disk or a server that is down may mend, so the manager goes on, and says each thing once.
  readonly #report = (error: unknown): undefined => {
    const message = maskPasswords(messageOf(error));
    if (message !== this.#lastError) console.error(`${new Date().toISOString()} manager: ${message}`);
    this.#lastError = message;
  };
}

function timeUntilDue({ now, running, nextDueAt, hasStartable }: Survey): number {
  const deadlines = running.filter(({ claim }) => !claim.stop).map(deadlineOf);
  const poll = running.length > 0 || hasStartable ? POLL_WHILE_RUNNING_MS : POLL_MS;
  return Math.min(poll, deadlines.reduce((a, b) => Math.min(a, b), nextDueAt) - now);
}
