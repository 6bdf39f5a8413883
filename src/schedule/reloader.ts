import { statSync } from 'node:fs';
import { type FSWatcher, watch } from 'chokidar';
import { steadyNow } from '../common/clock.ts';
import type { Site } from '../queue/open.ts';
import { type FileOnDisk, type Reading, reread, storeReading } from './rereading.ts';
import { startedFilesOnThisHost } from './storing.ts';

/** A watcher misses a folder or symlink that is swapped, so the files are looked at this often anyway. */
const LOOK_MS = 2000;
/** An editor may be halfway through a file that has changed this recently. */
const SETTLE_MS = 100;

/** A broken file may mend with no edit, as when its envFile arrives. */
const RETRY_MS = 10_000;

interface Watched {
  watcher: FSWatcher;
  /** That of the version that was stored last. */
  stamp?: string;
  retryAt?: number;
  /** A version that is being read, or has been and is not stored yet. */
  underWay?: { stamp: string; reading?: Reading };
}

/** Keeps this host's started files and their stored schedules alike. */
export class Reloader {
  readonly #site: Site;
  readonly #onEdit: () => void;
  /** By path. */
  readonly #watched = new Map<string, Watched>();
  #lookAt = 0;

  constructor(site: Site, onEdit: () => void) {
    this.#site = site;
    this.#onEdit = onEdit;
  }

  /** Whether the stored version of some file may be about to be replaced. */
  get isReading(): boolean {
    return [...this.#watched.values()].some(({ underWay }) => underWay);
  }

  /** Stores the files that have been edited, and returns how soon it wants to be called again. */
  async reloadEdited(): Promise<number> {
    if (steadyNow() >= this.#lookAt) {
      this.#lookAt = steadyNow() + LOOK_MS;
      const started = await this.#site.queue.read(startedFilesOnThisHost);
      const files = started.filter((file): file is FileOnDisk => file.path !== undefined);
      await this.#keepOnly(new Set(files.map(({ path }) => path)));
      for (const file of files) await this.#look(file);
    }
    return this.#lookAt - steadyNow();
  }

  close(): Promise<void> {
    return this.#keepOnly(new Set());
  }

  async #keepOnly(paths: Set<string>): Promise<void> {
    for (const [path, { watcher }] of this.#watched) {
      if (paths.has(path)) continue;
      this.#watched.delete(path);
      await watcher.close();
    }
  }

  async #look(file: FileOnDisk): Promise<void> {
    const entry: Watched = this.#watched.get(file.path) ?? { watcher: this.#watch(file.path) };
    this.#watched.set(file.path, entry);
    const { stamp, changedAt } = versionOf(file.path);
    if (entry.underWay) {
      const { stamp: stampRead, reading } = entry.underWay;
      if (!reading) return;
      entry.underWay = undefined;
      if (stampRead === stamp) {
        await storeReading(this.#site, file, reading);
        return void Object.assign(entry, { stamp, retryAt: steadyNow() + RETRY_MS });
      }
    }
    if (stamp === entry.stamp && !(file.problem && steadyNow() >= (entry.retryAt ?? 0))) return;
    if (Math.abs(Date.now() - changedAt) < SETTLE_MS) return this.#lookSoon();

    entry.underWay = { stamp };
    reread(this.#site, file).then((reading) => {
      entry.underWay = { stamp, reading };
      this.#lookAt = 0;
      this.#onEdit();
    });
  }

  #watch(path: string): FSWatcher {
    const onEvent = (): void => {
      this.#lookSoon();
      this.#onEdit();
    };
    return watch(path, { ignoreInitial: true, depth: 0 }).on('all', onEvent).on('error', onEvent);
  }

  #lookSoon(): void {
    this.#lookAt = Math.min(this.#lookAt, steadyNow() + SETTLE_MS);
  }
}

function versionOf(path: string): { stamp: string; changedAt: number } {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return { stamp: `${ino} ${size} ${ctimeMs}`, changedAt: ctimeMs };
  } catch {
    // Reading it will say what is wrong.
    return { stamp: '', changedAt: 0 };
  }
}
