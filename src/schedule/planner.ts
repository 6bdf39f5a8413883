import type { Site } from '../queue/open.ts';
import { planStarted } from './planning.ts';
import { pruneRuns } from './pruning.ts';
import { Reloader } from './reloader.ts';

/** The part of a manager that runs started schedules. */
export class Planner {
  readonly #site: Site;
  readonly #reloader: Reloader;

  /** `wake` asks for another turn of the manager's loop. */
  constructor(site: Site, wake: () => void) {
    this.#site = site;
    this.#reloader = new Reloader(site, wake);
  }

  /** Returns how long it may sleep, if nothing comes due. */
  async tick(isAnyDue: boolean): Promise<number> {
    // Edits come first, so that nothing is planned from a version that was replaced while no manager ran.
    const sleepMs = await this.#reloader.reloadEdited();
    if (isAnyDue && !this.#reloader.isReading) await pruneRuns(this.#site, await this.#site.queue.write(planStarted));
    return sleepMs;
  }

  close(): Promise<void> {
    return this.#reloader.close();
  }
}
