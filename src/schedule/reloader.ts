import { statSync } from 'node:fs';
import { type FSWatcher, watch } from 'chokidar';
import { digestOf } from '../common/digest.ts';
import { InvalidInputError } from '../common/errors.ts';
import type { Site } from '../queue/open.ts';
import type { ScheduleFile } from '../queue/schedules.ts';
import { loadText, readScheduleText } from './file/load.ts';
import { pruneRuns } from './pruning.ts';
import { type LoadedFile, startedFilesOnThisHost, storeFile } from './storing.ts';

/** A watcher misses a folder or symlink that is swapped, so the files are looked at this often anyway. */
const LOOK_MS = 2000;
/** An editor may be halfway through a file that has changed this recently. */
const SETTLE_MS = 100;

/** A broken file may mend with no edit, as when its envFile arrives. */
const RETRY_MS = 10_000;

type FileOnDisk = ScheduleFile & { path: string };

/** Keeps this host's started files and their stored schedules alike. */
export class Reloader {
  readonly #site: Site;
  readonly #onEdit: () => void;
  /** By path. The stamp is that of the version that was read last. */
  readonly #watched = new Map<string, { watcher: FSWatcher; stamp?: string; retryAt?: number }>();
  #lookAt = 0;

  constructor(site: Site, onEdit: () => void) {
    this.#site = site;
    this.#onEdit = onEdit;
  }

  /** Stores the files that have been edited, and returns how soon it wants to be called again. */
  async reloadEdited(): Promise<number> {
    if (performance.now() >= this.#lookAt) {
      this.#lookAt = performance.now() + LOOK_MS;
      const started = await this.#site.queue.read(startedFilesOnThisHost);
      const files = started.filter((file): file is FileOnDisk => file.path !== undefined);
      await this.#keepOnly(new Set(files.map(({ path }) => path)));
      for (const file of files) await this.#look(file);
    }
    return this.#lookAt - performance.now();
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
    const entry = this.#watched.get(file.path) ?? { watcher: this.#watch(file.path) };
    this.#watched.set(file.path, entry);
    const { stamp, changedAt } = versionOf(file.path);
    if (stamp === entry.stamp && !(file.problem && performance.now() >= (entry.retryAt ?? 0))) return;
    if (Math.abs(Date.now() - changedAt) < SETTLE_MS) return this.#lookSoon();
    await reload(this.#site, file);
    Object.assign(entry, { stamp, retryAt: performance.now() + RETRY_MS });
  }

  #watch(path: string): FSWatcher {
    const onEvent = (): void => {
      this.#lookSoon();
      this.#onEdit();
    };
    return watch(path, { ignoreInitial: true, depth: 0 }).on('all', onEvent).on('error', onEvent);
  }

  #lookSoon(): void {
    this.#lookAt = Math.min(this.#lookAt, performance.now() + SETTLE_MS);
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

async function reload(site: Site, file: FileOnDisk): Promise<void> {
  let loaded: LoadedFile | undefined;
  let problem: string | undefined;
  try {
    loaded = loadIfChanged(site, file);
  } catch (error) {
    if (!(error instanceof InvalidInputError)) throw error;
    problem = error.message;
  }
  const keys = await site.queue.write(function* (tx) {
    const current = yield* tx.get('scheduleFile', file.name);
    // It may have been stopped or taken over meanwhile.
    if (!current?.startedBy || current.path !== file.path || current.host !== file.host) return [];
    if (loaded) return yield* storeFile(tx, loaded, {});
    if (problem !== current.problem) tx.put('scheduleFile', file.name, { ...current, problem });
    return [];
  });
  await pruneRuns(site, keys);
}

function loadIfChanged({ home }: Site, { path, digest, localTimezone }: FileOnDisk): LoadedFile | undefined {
  const text = readScheduleText(path);
  if (digestOf(text) === digest) return undefined;
  const loaded = loadText(path, text, localTimezone);
  if ((loaded.queue && loaded.queue !== home.queueUrl) || (home.queueUrl && !loaded.isNamed)) {
    throw new InvalidInputError(
      `${path} no longer fits the queue that it was started on. Stop it, and start it again.`,
    );
  }
  return loaded;
}
