// What `Scheduler` does, apart from it so that a program which has no schedules loads none of this.
import type { Client } from '../client/client.ts';
import { InvalidInputError } from '../common/errors.ts';
import { maskPasswords } from '../common/mask.ts';
import type { Steps } from '../queue/contract.ts';
import type { ScheduleFile } from '../queue/schedules.ts';
import type { Transaction } from '../queue/transaction.ts';
import { TaskManager } from '../task/task-manager.ts';
import { loadSchedules, type Source } from './file/load.ts';
import type { ScheduledRun, ScheduleSummary } from './overview.ts';
import { writeAsOwner } from './owner.ts';
import { type PassReport, runPass } from './pass.ts';
import { pruneRuns } from './pruning.ts';
import {
  listSchedules,
  type ScheduleDetails,
  showSchedule,
  type View,
  viewOfBroken,
  viewOfLoaded,
} from './reporting.ts';
import { runSingle } from './single.ts';
import { type LoadedFile, startedFilesOnThisHost, stopFile, storeFile } from './storing.ts';

/** One call on a schedule file, which is read when this is made. */
export class ScheduleCall {
  readonly #source: Source;
  readonly #reading: LoadedFile | InvalidInputError;
  /** For a file that names a queue of its own. */
  readonly #ownManager: TaskManager | undefined;
  readonly #client: Client;

  constructor(source: Source, manager = TaskManager.getInstance()) {
    this.#source = source;
    this.#reading = read(source);
    this.#ownManager = this.#reading instanceof Error ? undefined : managerFor(this.#reading, manager);
    this.#client = (this.#ownManager ?? manager).client;
  }

  run(): Promise<PassReport> {
    return runPass(this.#client, this.#loaded());
  }

  runSingle(identifier: string): Promise<ScheduledRun> {
    return runSingle(this.#client, this.#loaded(), identifier);
  }

  async start(): Promise<void> {
    const loaded = this.#loaded();
    const keys = await writeAsOwner(this.#client, (tx, owner) => storeFile(tx, loaded, { owner, start: true }));
    await pruneRuns(await this.#client.site(), keys);
  }

  stop(): Promise<boolean> {
    return this.#client.write((tx) => this.#stop(tx));
  }

  list(): Promise<ScheduleSummary[]> {
    return this.#report(listSchedules);
  }

  show(identifier: string): Promise<ScheduleDetails> {
    return this.#report((tx, view) => showSchedule(tx, view, identifier));
  }

  async close(): Promise<void> {
    await this.#ownManager?.close();
  }

  #loaded(): LoadedFile {
    if (this.#reading instanceof Error) throw this.#reading;
    return this.#reading;
  }

  *#stop(tx: Transaction): Steps<boolean> {
    const file = (yield* this.#startedAtPath(tx)) ?? (yield* tx.get('scheduleFile', this.#loaded().settings.name));
    return file !== undefined && (yield* stopFile(tx, file));
  }

  #report<T>(report: (tx: Transaction, view: View) => Steps<T>): Promise<T> {
    const view = (tx: Transaction): Steps<View> => this.#view(tx);
    return this.#client.read(function* (tx) {
      return yield* report(tx, yield* view(tx));
    });
  }

  *#view(tx: Transaction): Steps<View> {
    if (!(this.#reading instanceof Error)) return yield* viewOfLoaded(tx, this.#reading);
    const started = yield* this.#startedAtPath(tx);
    if (!started) throw this.#reading;
    return yield* viewOfBroken(tx, started, this.#reading.message);
  }

  /** Finds a started file even if it is broken or gone, and so can't give its name. */
  *#startedAtPath(tx: Transaction): Steps<ScheduleFile | undefined> {
    return (yield* startedFilesOnThisHost(tx)).find(({ path }) => path !== undefined && path === this.#source.path);
  }
}

function read(source: Source): LoadedFile | InvalidInputError {
  try {
    return loadSchedules(source);
  } catch (error) {
    if (error instanceof InvalidInputError) return error;
    throw error;
  }
}

/** A manager for the file's queue, if that is not the given one's. */
function managerFor({ queue, isNamed }: LoadedFile, { client: { home } }: TaskManager): TaskManager | undefined {
  if ((queue ?? home.queueUrl) && !isNamed) {
    throw new InvalidInputError('A schedule on a MongoDB queue needs a "name", by which every host knows it. Add one.');
  }
  if (!queue || queue === home.queueUrl) return undefined;
  if (!home.queueUrl) return new TaskManager({ home: home.dir, queue });
  throw new InvalidInputError(
    maskPasswords(
      `The schedule names the queue ${queue} but ${home.queueUrl} has been chosen too. Remove one of them.`,
    ),
  );
}
