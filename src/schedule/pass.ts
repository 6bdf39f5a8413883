import type { Client } from '../client/client.ts';
import { waitOn } from '../client/waiting.ts';
import { isFinal } from '../common/types.ts';
import type { Steps } from '../queue/contract.ts';
import type { Owner, Schedule } from '../queue/schedules.ts';
import type { StoredTask } from '../queue/task.ts';
import type { Transaction } from '../queue/transaction.ts';
import { loadLock } from '../queue/transitions/locks.ts';
import { removeTasks } from '../recording/removal.ts';
import { describeRun, type ScheduledRun } from './overview.ts';
import { writeAsOwner } from './owner.ts';
import { isDue, planNext, scheduleAt, takeBack, unfinishedRun } from './planning.ts';
import { keepUntilReported, pruneRuns } from './pruning.ts';
import { type LoadedFile, storeFile } from './storing.ts';

/** A task that was due, and has been left for the next pass. */
export interface SkippedTask {
  identifier: string;
  reason: string;
}

export interface PassReport {
  /** In the order in which they were seen to end. */
  runs: ScheduledRun[];
  skipped: SkippedTask[];
}

interface Agenda {
  /** Of the file that the pass has read. */
  path: string | undefined;
  keys: string[];
  dueKeys: string[];
  /** What comes due after this is the next pass's, so that this one ends. */
  dueBy: number;
}

/** What one transaction of a pass has done. */
interface Round extends PassReport {
  /** The schedule's key for each of the pass's unfinished runs, by id. */
  awaited: Map<string, string>;
  takenBack: string[];
}

/** Runs what is due in a file, waits for it, and prunes. */
export async function runPass(client: Client, loaded: LoadedFile): Promise<PassReport> {
  const report: PassReport = { runs: [], skipped: [] };
  const agenda = await store(client, loaded);

  let awaited: Round['awaited'] = new Map();
  for (let toPlan = agenda.dueKeys; toPlan.length > 0 || awaited.size > 0; toPlan = []) {
    if (awaited.size > 0) await waitOn(client, [...awaited.keys()], (tx) => hasNews(tx, awaited));
    const round = await writeAsOwner(client, function* (tx, owner) {
      const done: Round = { runs: [], skipped: [], awaited: new Map(awaited), takenBack: [] };
      for (const key of [...toPlan, ...(yield* collect(tx, done))]) yield* plan(tx, done, key, owner, agenda);
      return done;
    });
    if (round.takenBack.length > 0) await removeTasks(await client.site(), round.takenBack);
    report.runs.push(...round.runs);
    report.skipped.push(...round.skipped);
    awaited = round.awaited;
  }
  await pruneRuns(await client.site(), agenda.keys, new Set(report.runs.map(({ id }) => id)));
  return report;
}

async function store(client: Client, loaded: LoadedFile): Promise<Agenda> {
  function* operation(tx: Transaction, owner?: Owner): Steps<Agenda> {
    const keys = yield* storeFile(tx, loaded, { beginning: 'just-due', owner });
    const dueKeys: string[] = [];
    for (const key of keys) if (isDue((yield* tx.get('schedule', key)) as Schedule, tx.now)) dueKeys.push(key);
    return { path: loaded.settings.path, keys, dueKeys, dueBy: tx.now };
  }
  // A pass with nothing to do starts no manager, so nobody would drop an environment that it had saved.
  const agenda = await client.write(function* (tx) {
    return (yield* tx.get('scheduleFile', loaded.settings.name))?.startedBy ? undefined : yield* operation(tx);
  });
  return agenda ?? writeAsOwner(client, operation);
}

function* plan(tx: Transaction, round: Round, key: string, owner: Owner, { path, dueBy }: Agenda): Steps {
  const found = yield* scheduleAt(tx, key);
  if (!found || !isDue(found[0], dueBy)) return;
  const [schedule, file] = found;
  // Another file has taken the name over, and its code must not get this pass's environment.
  if (file.path !== path) return;
  const reason = (yield* unfinishedRun(tx, schedule))
    ? 'its previous run has not ended'
    : yield* heldLock(tx, schedule.spec.lock, round.awaited);
  if (reason) round.skipped.push({ identifier: schedule.identifier, reason });
  const task = reason ? undefined : yield* planNext(tx, file, schedule, owner);
  if (!task) return;
  round.awaited.set(task.id, key);
  yield* keepUntilReported(tx, key, task.id);
}

/** Takes in the runs that have ended or are locked out. Returns the keys of the schedules that may run again. */
function* collect(tx: Transaction, round: Round): Steps<string[]> {
  const freed: string[] = [];
  yield* tx.tasks([...round.awaited.keys()]);
  for (const [id, key] of round.awaited) {
    const task = yield* tx.task(id);
    const reason = task && (yield* lockedOut(tx, task, round.awaited));
    if (reason) {
      yield* takeBack(tx, task, key);
      round.takenBack.push(id);
      round.skipped.push({ identifier: task.name, reason });
    } else if (!task || isFinal(task.status)) {
      if (task) round.runs.push(yield* describeRun(tx, task));
      freed.push(key);
    } else continue;
    round.awaited.delete(id);
  }
  return freed;
}

function* hasNews(tx: Transaction, awaited: Round['awaited']): Steps<true | undefined> {
  for (const task of yield* tx.tasks([...awaited.keys()])) {
    if (!task || isFinal(task.status) || (yield* lockedOut(tx, task, awaited))) return true;
  }
  return undefined;
}

// A class's lock is known only once a worker has loaded the class, and has put the task back.
function* lockedOut(tx: Transaction, task: StoredTask, awaited: Round['awaited']): Steps<string | undefined> {
  return task.status === 'pending' && !task.latest ? yield* heldLock(tx, task.lock, awaited) : undefined;
}

/** Says who holds the lock. The pass's own runs do not count: they take turns. */
function* heldLock(tx: Transaction, lock: string | undefined, awaited: Round['awaited']): Steps<string | undefined> {
  const holder = lock === undefined ? undefined : (yield* loadLock(tx, lock)).holder;
  return holder && !awaited.has(holder) ? `task ${holder} holds its lock ${JSON.stringify(lock)}` : undefined;
}
