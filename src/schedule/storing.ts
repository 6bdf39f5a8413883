// The transitions that put a file's schedules into the queue, and start and stop them.
import type { Steps } from '../queue/contract.ts';
import {
  type Definition,
  dueKeyOf,
  type FileSettings,
  type Owner,
  type Schedule,
  type ScheduleFile,
  scheduleKey,
} from '../queue/schedules.ts';
import type { Transaction } from '../queue/transaction.ts';
import { holdEnvironment, releaseEnvironment } from '../queue/transitions/environments.ts';
import { armed, type Beginning, redefined } from './arming.ts';

/** A schedule file that has been read and checked. */
export interface LoadedFile {
  settings: FileSettings;
  definitions: Definition[];
  /** Whether its name was given, and is not the default. */
  isNamed: boolean;
  queue?: string;
}

interface StoreOptions {
  /** Without it, a file that is not started gets no occurrences yet. */
  beginning?: Beginning;
  /** Becomes the owner of a file that is started. */
  owner?: Owner;
  start?: boolean;
}

/** Makes the stored schedules match the file. Returns their keys, and those of its removed tasks. */
export function* storeFile(tx: Transaction, loaded: LoadedFile, options: StoreOptions): Steps<string[]> {
  const { settings, definitions } = loaded;
  const known = yield* tx.get('scheduleFile', settings.name);
  const file: ScheduleFile = { ...settings, host: tx.host.id, root: tx.host.sourceRoot, startedBy: known?.startedBy };
  const formerOwner = yield* stopFormerNames(tx, settings);
  // A file that is renamed onto another brings its environment along with its code.
  const startedBy = formerOwner ?? file.startedBy;
  yield* setOwner(tx, file, startedBy || options.start ? (options.owner ?? startedBy) : undefined);

  const beginning = options.beginning ?? (file.startedBy && 'now');
  const stored = new Map(yield* tx.scan('schedule', { prefix: scheduleKey(file.name) }));
  const keys = new Set<string>();
  for (const definition of definitions) {
    const key = scheduleKey(file.name, definition.identifier);
    const schedule = redefined(file.name, definition, stored.get(key));
    saveSchedule(tx, file, beginning ? armed(schedule, tx.now, beginning) : schedule);
    keys.add(key);
  }
  for (const [key, schedule] of stored) {
    if (keys.has(key)) continue;
    // A task that comes back owes nothing for the time that it was away.
    const armedFor = schedule.timing.cron === undefined ? schedule.armedFor : undefined;
    saveSchedule(tx, file, { ...schedule, armedFor, removed: true });
    keys.add(key);
  }
  tx.mustSync = true;
  return [...keys];
}

/** Ends the planning of a file. Runs that have been planned go on. False if it was not started. */
export function* stopFile(tx: Transaction, file: ScheduleFile): Steps<boolean> {
  if (!file.startedBy) return false;
  file.problem = undefined;
  yield* setOwner(tx, file, undefined);
  for (const [, schedule] of yield* tx.scan('schedule', { prefix: scheduleKey(file.name) })) {
    saveSchedule(tx, file, schedule);
  }
  tx.mustSync = true;
  return true;
}

export function* startedFilesOnThisHost(tx: Transaction): Steps<ScheduleFile[]> {
  const files = tx.summary.startedFiles ? yield* tx.scan('scheduleFile') : [];
  return files.map(([, file]) => file).filter(({ startedBy, host }) => startedBy && host === tx.host.id);
}

/** Stores a schedule, and its place among those that managers plan. One that waits for its run to end has none. */
export function saveSchedule(
  tx: Transaction,
  file: ScheduleFile,
  schedule: Schedule,
  { isWaiting = false } = {},
): void {
  const { identifier, next, removed } = schedule;
  const key = scheduleKey(file.name, identifier);
  if (schedule.dueKey) tx.put('scheduleDue', schedule.dueKey, undefined);
  schedule.dueKey = file.startedBy && next !== undefined && !removed && !isWaiting ? dueKeyOf(next, key) : undefined;
  if (schedule.dueKey) tx.put('scheduleDue', schedule.dueKey, key);
  tx.put('schedule', key, schedule);
}

function* setOwner(tx: Transaction, file: ScheduleFile, owner: Owner | undefined): Steps {
  if (owner) yield* holdEnvironment(tx, owner);
  if (file.startedBy) yield* releaseEnvironment(tx, file.startedBy);
  tx.summary.startedFiles = (tx.summary.startedFiles ?? 0) + (owner ? 1 : 0) - (file.startedBy ? 1 : 0);
  file.startedBy = owner;
  tx.put('scheduleFile', file.name, file);
}

/** A started file whose `name` has been edited goes on under the new name alone. Returns its owner. */
function* stopFormerNames(tx: Transaction, { name, path }: FileSettings): Steps<Owner | undefined> {
  const files = path === undefined ? [] : yield* startedFilesOnThisHost(tx);
  const former = files.find((file) => file.path === path && file.name !== name);
  const owner = former?.startedBy;
  if (former) yield* stopFile(tx, former);
  return owner;
}
