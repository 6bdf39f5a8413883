import { once } from 'node:events';
import { isCustom } from '../attach/rebuild.ts';
import { environmentFor } from '../home/environments.ts';
import { detach } from '../process/detach.ts';
import { isAlive } from '../process/identity.ts';
import { localize } from '../queue/hosts/localize.ts';
import { storedTasks } from '../queue/listing.ts';
import type { Site } from '../queue/open.ts';
import type { Records } from '../queue/records.ts';
import type { RunningTask, StoredTask } from '../queue/task.ts';
import { giveUpOn, type Transcript, transcribe } from '../recording/transcribe.ts';
import type { Outcome } from '../work/outcome.ts';

const CHILDREN_AT_ONCE = 4;

/** Brings handlers up to date for tasks that have no worker to do it. */
export class Scribes {
  readonly #site: Site;
  readonly #onError: (error: unknown) => void;
  /** The ids of the tasks in hand. */
  readonly #inHand = new Set<string>();
  #children = 0;

  constructor(site: Site, onError: (error: unknown) => void) {
    this.#site = site;
    this.#onError = onError;
  }

  /** Stores the rest of a dead attempt's log, ends the attempt, and tells its handler. */
  finishDead(task: RunningTask, outcome: Outcome): Promise<void> {
    return this.#transcribe(task, [{ id: task.id, dead: { claims: task.claims, outcome } }]);
  }

  /** Starts on the handlers that nobody else is telling their task's status. */
  async copy(uncopied: Records['uncopied'][]): Promise<void> {
    const isOrphan = ({ id, copier }: Records['uncopied']): boolean =>
      !this.#inHand.has(id) && !(copier && copier.pid !== process.pid && isAlive(copier));
    const ids = uncopied.filter(isOrphan).map(({ id }) => id);
    if (ids.length === 0) return;

    // One submitter's tasks can share a child.
    const batches = new Map<string, StoredTask[]>();
    for (const task of await this.#site.queue.read((tx) => storedTasks(tx, ids))) {
      // Its worker may have told the handler after the survey, and then exited.
      if (!task.uncopied) continue;
      const key = isCustom(task.handler) ? JSON.stringify(task.context) : task.id;
      batches.set(key, [...(batches.get(key) ?? []), task]);
    }
    for (const tasks of batches.values()) {
      const [first] = tasks as [StoredTask];
      if (isCustom(first.handler) && this.#children >= CHILDREN_AT_ONCE) continue;
      this.#transcribe(
        first,
        tasks.map(({ id }) => ({ id })),
      ).catch(this.#onError);
    }
  }

  async #transcribe(like: StoredTask, transcripts: Transcript[]): Promise<void> {
    for (const { id } of transcripts) this.#inHand.add(id);
    try {
      if (isCustom(like.handler)) await this.#inChild(localize(this.#site.queue.host, like), transcripts);
      else for (const transcript of transcripts) await transcribe(this.#site, transcript);
    } finally {
      for (const { id } of transcripts) this.#inHand.delete(id);
    }
  }

  async #inChild({ context }: StoredTask, transcripts: Transcript[]): Promise<void> {
    const { home } = this.#site;
    this.#children++;
    const env = environmentFor(home, context);
    const { node, nodeFlags, cwd, umask } = context;
    const child = detach('scribe', { env, log: home.ownLog, node, nodeFlags, cwd, umask, stdin: 'pipe' });
    child.stdin?.end(JSON.stringify(transcripts));
    const [exitCode, signal] = await once(child, 'exit').catch(() => []);
    this.#children--;
    // A scribe that someone killed is replaced at the next survey. One that fails by itself would fail again.
    if (exitCode === 0 || signal === 'SIGKILL') return;
    for (const transcript of transcripts) await giveUpOn(this.#site, transcript, `see ${home.ownLog}`);
  }
}
