import type { Stats } from 'node:fs';
import { processBeganAt } from '../common/clock.ts';
import { newId } from '../common/ids.ts';
import { saveEnvironment } from '../home/environments.ts';
import type { Home } from '../home/home.ts';
import { inheritableEnvironment } from '../process/marker.ts';
import { hasVariables, type Variables, variablesOf } from '../process/variables.ts';
import type { Context } from '../queue/task.ts';
import { enclosingWorker } from '../worker/enclosing.ts';

/** This process's environment at one moment. */
export interface Environment {
  name: string;
  /** Whether a task in the queue has used it. Until then its file may not be there. */
  isKnown: boolean;
  json(): string;
}

type FileStamp = Pick<Stats, 'ctimeMs' | 'mtimeMs' | 'size'>;
type WorkerSettings = Pick<Context, 'cwd' | 'env' | 'umask'>;

const MAX_WORKER_KEYS = 1000;

/**
 * Decides which of this process's tasks may share a worker: those with the same environment, directory and umask, as
 * long as none of their files has been edited since such a worker could have loaded it.
 */
export class Contexts {
  readonly #home: Home;
  #environment: Environment | undefined;
  readonly #workerKeys = new Map<string, string>();
  readonly #fileStamps = new Map<string, FileStamp>();
  /** No worker with one of the current keys is older than this. */
  #keysSince = Math.floor(processBeganAt());
  #inherited: Context | undefined;
  /** All of process.env as of the last snapshot. */
  #seen: Variables | undefined;

  constructor(home: Home) {
    this.#home = home;
  }

  /** The environment as it is now. It is the same object for as long as nothing changes. */
  environment(): Environment {
    const worker = enclosingWorker();
    if (worker?.home === this.#home.queueDir && worker.environmentIsIntact()) this.#inherit(worker.context);
    else if (this.#inherited || !hasVariables(process.env, this.#seen)) this.#renew();
    return this.#environment as Environment;
  }

  /** Writes its file, if the queue may not have kept one. */
  save(environment: Environment): void {
    if (!environment.isKnown) saveEnvironment(this.#home, environment.name, environment.json());
  }

  /** The `env` option of the task that this process is running, which that task's stored environment lacks. */
  get inheritedEnv(): Record<string, string> | undefined {
    return this.#inherited?.env;
  }

  noteFile(file: string, { ctimeMs, mtimeMs, size }: FileStamp): void {
    const known = this.#fileStamps.get(file);
    if (known?.ctimeMs === ctimeMs && known.mtimeMs === mtimeMs && known.size === size) return;
    this.#fileStamps.set(file, { ctimeMs, mtimeMs, size });
    // A file that is new to us may still be in a worker, imported by another.
    if (!known && ctimeMs < this.#keysSince) return;
    this.#workerKeys.clear();
    this.#keysSince = Date.now();
  }

  /** `project` is the TypeScript project of the work, if it has one. A worker compiles for one only. */
  workerKey(context: WorkerSettings, project: string | undefined): string {
    const settings = textOf(context);
    if (this.#workerKeys.size >= MAX_WORKER_KEYS) this.#workerKeys.clear();
    if (!this.#workerKeys.has(settings)) this.#workerKeys.set(settings, `${this.#keysSince.toString(36)}-${newId()}`);
    const key = this.#workerKeys.get(settings) as string;
    return project === undefined ? key : `${key} ${project}`;
  }

  #renew(): void {
    const json = snapshot();
    this.#seen = variablesOf(process.env);
    this.#environment = { name: newId(), isKnown: false, json: () => json };
    this.#inherited = undefined;
    this.#workerKeys.clear();
  }

  // Inside a task, submissions count as its submitter's, so that one set of workers serves parents and children.
  #inherit(context: Context): void {
    if (this.#inherited?.workerKey === context.workerKey && this.#inherited.environment === context.environment) return;
    this.#inherited = context;
    this.#environment = { name: context.environment as string, isKnown: true, json: snapshot };
    this.#keysSince = Number.parseInt(context.workerKey, 36);
    this.#fileStamps.clear();
    this.#workerKeys.clear();
    this.#workerKeys.set(textOf(context), context.workerKey.split(' ', 1)[0] as string);
  }
}

function textOf({ cwd, env, umask }: WorkerSettings): string {
  return JSON.stringify([cwd, env, umask]);
}

function snapshot(): string {
  return JSON.stringify(inheritableEnvironment());
}
