import { copyLifecycle, type Lifecycle } from '../attach/lifecycle.ts';
import { forEachWithHandler, withHandler } from '../attach/rebuild.ts';
import { steadyNow } from '../common/clock.ts';
import { atItem, InvalidInputError } from '../common/errors.ts';
import { newId } from '../common/ids.ts';
import type { Handler } from '../handler/handler.ts';
import type { Steps } from '../queue/contract.ts';
import type { WriteHints } from '../queue/queue.ts';
import type { TaskSpec } from '../queue/task.ts';
import type { Operation, Transaction } from '../queue/transaction.ts';
import { holdEnvironment, isEnvironmentKept, releaseEnvironment } from '../queue/transitions/environments.ts';
import { hintsFor, type Receipt, type Submission, submit } from '../queue/transitions/submit.ts';
import type { Client } from './client.ts';
import type { Environment } from './contexts.ts';

interface Pending {
  submission: Submission;
  resolve(receipt: Receipt): void;
  reject(error: unknown): void;
}

const BUSY_FOR_MS = 5;

/**
 * Stores submissions. Those made together share a transaction, and so a sync. When they come thick and fast, as in a
 * server, that goes for all in one turn of the event loop.
 */
export class Storer {
  readonly #client: Client;
  readonly #pending = new Map<Environment | undefined, Pending[]>();
  #flushedAt = -Infinity;

  constructor(client: Client) {
    this.#client = client;
  }

  /** Resolves to the tasks' ids once they are on disk. Their own handlers get `lifecycle` first. */
  async store(submission: Submission, environment: Environment, lifecycle: Partial<Lifecycle>): Promise<string[]> {
    const { specs, ids } = submission;
    const hasHandlers = specs.some(({ handler }) => handler);
    let stored: string[] = [];
    const told = new Set<string>();
    const tell = (handler: Handler): unknown => {
      told.add(handler.getTaskId());
      return copyLifecycle(handler, lifecycle);
    };
    try {
      // Before the queue has them: a handler that is down refuses the submission, and no worker's write is overtaken.
      if (hasHandlers) await forHandlers(specs, ids, tell);
      const receipt = await this.#enqueue(
        submission,
        specs.some(({ context }) => context.environment) ? environment : undefined,
      );
      if ('unknownDependency' in receipt) {
        const error = new InvalidInputError(
          `The option "after" has the id "${receipt.unknownDependency}", which no task has.`,
        );
        throw specs.length > 1 ? atItem(error, receipt.index) : error;
      }
      stored = receipt.ids;
      return stored;
    } finally {
      const unused = hasHandlers ? ids.map((id, index) => (told.has(id) && stored[index] !== id ? id : undefined)) : [];
      if (unused.some(Boolean)) await forHandlers(specs, unused, (handler) => handler.remove()).catch(() => undefined);
    }
  }

  #enqueue(submission: Submission, environment: Environment | undefined): Promise<Receipt> {
    return new Promise((resolve, reject) => {
      if (!this.#pending.has(environment)) {
        this.#pending.set(environment, []);
        const isBusy = steadyNow() - this.#flushedAt < BUSY_FOR_MS;
        const flush = (): Promise<void> => this.#flush(environment);
        if (isBusy) setImmediate(flush);
        else Promise.resolve().then(flush);
      }
      this.#pending.get(environment)?.push({ submission, resolve, reject });
    });
  }

  async #flush(environment: Environment | undefined): Promise<void> {
    const pending = this.#pending.get(environment) as Pending[];
    this.#pending.delete(environment);
    function* submitAll(tx: Transaction): Steps<Receipt[]> {
      const receipts: Receipt[] = [];
      for (const { submission } of pending) {
        for (const spec of submission.specs) locate(spec, tx.host.id, environment);
        receipts.push(yield* submit(tx, submission));
      }
      return receipts;
    }
    try {
      const client = this.#client;
      const hints = hintsFor(pending.map(({ submission }) => submission));
      const receipts = await (environment
        ? writeWithEnvironment(client, environment, submitAll, hints)
        : client.write(submitAll, hints));
      for (const [index, { resolve }] of pending.entries()) resolve(receipts[index] as Receipt);
    } catch (error) {
      for (const { reject } of pending) reject(error);
    }
    this.#flushedAt = steadyNow();
  }
}

/**
 * Runs an operation that may make tasks use this environment, under the name that it has at that moment.
 * The manager drops an environment that no task uses, so it may have to be saved again first, under a new name.
 */
export async function writeWithEnvironment<T>(
  client: Client,
  environment: Environment,
  operation: Operation<T>,
  hints?: WriteHints,
): Promise<T> {
  for (;;) {
    const { name, isKnown } = environment;
    client.contexts.save(environment);
    const done = await client.write(function* (tx) {
      const isKept = yield* isEnvironmentKept(tx, name);
      if (name !== environment.name || (isKnown && !isKept)) return undefined;
      const use = { environment: name, host: tx.host.id };
      // A record even if no task comes to use it, so that its file is dropped in time.
      if (!isKept) yield* holdEnvironment(tx, use);
      const answer = yield* operation(tx);
      if (!isKept) yield* releaseEnvironment(tx, use);
      return { answer };
    }, hints);
    if (name === environment.name)
      Object.assign(environment, done ? { isKnown: true } : { name: newId(), isKnown: false });
    if (done) return done.answer;
  }
}

/** Fills in what a task's context can only be told inside the transaction that stores it. */
function locate({ context, onFailure }: TaskSpec, host: string, environment: Environment | undefined): void {
  context.host = host;
  if (context.environment !== undefined) context.environment = environment?.name;
  if (onFailure) locate(onFailure, host, environment);
}

async function forHandlers(
  specs: TaskSpec[],
  ids: (string | undefined)[],
  use: (handler: Handler) => unknown,
): Promise<void> {
  await forEachWithHandler(specs, ({ handler }, index) => {
    const id = ids[index];
    return handler && id && withHandler(handler, id, use);
  });
}
