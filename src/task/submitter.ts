import type { Client } from '../client/client.ts';
import type { Environment } from '../client/contexts.ts';
import { Storer } from '../client/storing.ts';
import { atItem, InvalidInputError, StorageError } from '../common/errors.ts';
import { newId, newIds } from '../common/ids.ts';
import { BINDING } from '../handler/binding.ts';
import { environmentFor } from '../home/environments.ts';
import type { TaskSpec } from '../queue/task.ts';
import type { Submission } from '../queue/transitions/submit.ts';
import { callingScript } from '../work/calling-script.ts';
import { refuseWhileImporting } from '../work/importing.ts';
import { launchWorker } from '../worker/launch.ts';
import { applyMiddleware, type MiddlewareStep } from './middleware.ts';
import type { TaskDraft } from './options.ts';
import { applyClassOptions, SpecWriter } from './specs.ts';

const MAX_TASKS_AT_ONCE = 1_000_000;

export interface SubmitOptions extends Pick<Submission, 'failTogether' | 'limit'> {
  /** The tasks came as a list, so an error about one of them has its `index`. */
  isList?: boolean;
  /** Runs before the global middleware. */
  middleware?: readonly MiddlewareStep[];
  /** One that was taken earlier. Taking it costs more than checking a task, and an HTTP request makes no use of it. */
  environment?: Environment;
  /** Adds to each checked task what users can't set themselves. */
  amend?(spec: TaskSpec, index: number): void;
}

/** Takes tasks from what users pass to what is on disk. */
export class Submitter {
  readonly middleware: MiddlewareStep[] = [];
  readonly #client: Client;
  readonly #storer: Storer;

  constructor(client: Client) {
    this.#client = client;
    this.#storer = new Storer(client);
  }

  /** Queues all the tasks or none. */
  async enqueue(drafts: readonly TaskDraft[], options: SubmitOptions = {}): Promise<string[]> {
    const { specs, environment } = await this.prepare(drafts, options);
    const { failTogether, limit } = options;
    return this.#storer.store({ specs, ids: newIds(specs.length), failTogether, limit }, environment, {
      status: 'pending',
    });
  }

  /** Forks a worker for one task now, unless the task has to wait for something. */
  async run(draft: TaskDraft): Promise<string> {
    const amend = (spec: TaskSpec): void => void Object.assign(spec, { direct: true, isolate: true });
    const { specs, environment } = await this.prepare([draft], { amend });
    const [spec, id] = [specs[0] as TaskSpec, newId()];
    const { home, queue } = await this.#client.site();
    home.create();

    const isDelayed = Boolean(spec.delay) || (spec.runAt ?? 0) > Date.now();
    const env = (): Record<string, string> => environmentFor(home, spec.context, environment.json());
    const worker = isDelayed ? undefined : launchWorker(home, id, spec, env);
    if (!isDelayed && !worker)
      throw new StorageError('No process could be forked: the system is out of processes or memory.');
    try {
      const claimant = worker && { holder: worker.identity };
      const started =
        worker &&
        ({ status: 'processing', pid: worker.identity.pid, host: queue.host.name, startedAt: Date.now() } as const);
      const [storedId] = await this.#storer.store(
        { specs, ids: [id], claimant },
        environment,
        started ?? { status: 'pending' },
      );
      if (draft.options.handler) draft.options.handler[BINDING].taskId = storedId;
      return storedId as string;
    } catch (error) {
      // It would wait for the queue to mend, only to find no task there.
      worker?.child.kill('SIGKILL');
      throw error;
    } finally {
      worker?.release();
    }
  }

  /** Runs the middleware and checks the tasks. It stores nothing. */
  async prepare(
    drafts: readonly TaskDraft[],
    options: SubmitOptions,
  ): Promise<{ specs: TaskSpec[]; environment: Environment }> {
    refuseWhileImporting();
    if (drafts.length > MAX_TASKS_AT_ONCE) {
      throw new InvalidInputError(
        `One submission can hold ${MAX_TASKS_AT_ONCE} tasks, and this has ${drafts.length}. Split it.`,
      );
    }
    const steps = [...(options.middleware ?? []), ...this.middleware];
    // The caller's frames are gone after the first await.
    const origin = steps.length > 0 || drafts.some(mayBeInline) ? callingScript() : '';
    const writer = new SpecWriter(this.#client.contexts, () => origin, options.environment);

    const specs: TaskSpec[] = [];
    for (const [index, given] of drafts.entries()) {
      try {
        const draft = steps.length > 0 ? await applyMiddleware(steps, given) : given;
        const spec = writer.write(draft);
        if (spec.unseen && typeof draft.work === 'function') await applyClassOptions(spec, draft.work);
        options.amend?.(spec, index);
        specs.push(spec);
      } catch (error) {
        throw options.isList && error instanceof InvalidInputError ? atItem(error, index) : error;
      }
    }
    return { specs, environment: writer.environment };
  }
}

function mayBeInline({ work, options }: TaskDraft): boolean {
  return (typeof work === 'function' && work.module === undefined) || options.onFailure !== undefined;
}
