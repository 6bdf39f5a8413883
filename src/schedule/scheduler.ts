import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expectOptions, refuse } from '../common/expect.ts';
import { isPlainObject } from '../common/json.ts';
import type { TaskManager } from '../task/task-manager.ts';
import type { ScheduleCall } from './calls.ts';
import type { Source } from './file/load.ts';
import type { ScheduleConfig } from './file/schema.ts';
import type { ScheduledRun, ScheduleSummary } from './overview.ts';
import type { PassReport } from './pass.ts';
import type { ScheduleDetails } from './reporting.ts';

/** The recurring and one-off tasks of a YAML or JSON file, which each call reads anew, or of an object like one. */
export class Scheduler {
  readonly #source: Source;
  readonly #manager: TaskManager | undefined;

  constructor(configOrPath: ScheduleConfig | string | URL, options: { manager?: TaskManager } = {}) {
    expectOptions(options, ['manager']);
    this.#source = sourceOf(configOrPath);
    this.#manager = options.manager;
  }

  /** Runs what is due, waits for it and prunes history. It does not throw for a run that failed. */
  run(): Promise<PassReport> {
    return this.#call((call) => call.run());
  }

  /** Runs a task now, due or not, and waits for it. */
  runSingle(identifier: string): Promise<ScheduledRun> {
    return this.#call((call) => call.runSingle(identifier));
  }

  /** Hands the schedule to the manager, which runs it on time after this process has ended. */
  start(): Promise<void> {
    return this.#call((call) => call.start());
  }

  /** Runs that are under way go on. False if the schedule was not started. */
  stop(): Promise<boolean> {
    return this.#call((call) => call.stop());
  }

  list(): Promise<ScheduleSummary[]> {
    return this.#call((call) => call.list());
  }

  show(identifier: string): Promise<ScheduleDetails> {
    return this.#call((call) => call.show(identifier));
  }

  async #call<T>(use: (call: ScheduleCall) => Promise<T>): Promise<T> {
    const { ScheduleCall } = await import('./calls.ts');
    const call = new ScheduleCall(this.#source, this.#manager);
    try {
      return await use(call);
    } finally {
      await call.close();
    }
  }
}

function sourceOf(given: ScheduleConfig | string | URL): Source {
  if (given instanceof URL) return { path: fileURLToPath(given) };
  if (typeof given === 'string' && given) return { path: resolve(given) };
  if (isPlainObject(given)) return { config: given, dir: process.cwd() };
  return refuse('The schedule', 'the path of a YAML or JSON file, or an object with "tasks"', given);
}
