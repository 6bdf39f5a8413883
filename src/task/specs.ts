import { describeHandler } from '../attach/describe.ts';
import { isCustom } from '../attach/rebuild.ts';
import type { Contexts, Environment } from '../client/contexts.ts';
import { encodeJson } from '../common/json.ts';
import type { Untyped } from '../common/types.ts';
import { currentUmask } from '../common/umask.ts';
import { INHERITED_NODE_FLAGS } from '../process/node-flags.ts';
import { type Context, DEFAULT_RETRY, type TaskSpec } from '../queue/task.ts';
import { classOptionsOf, instantiate, isClass } from '../work/call.ts';
import { defaultName, describeWork, statsOf } from '../work/describe.ts';
import { type HandlerRef, isScript, type WorkRef } from '../work/reference.ts';
import type { Work } from '../work/types.ts';
import { projectOf } from '../work/typescript.ts';
import { type CheckedOptions, checkOptions, draftOf, PRIORITY, type TaskDraft } from './options.ts';

export const HTTP_TIMEOUT_MS = 20_000;
const PLACEHOLDERS = new Set<unknown>(['{}', 'null']);

interface KnownWork {
  ref: WorkRef;
  name: string;
  /** For its tasks that have no `env` or `cwd` of their own. */
  context?: Context;
}

/** Checks the tasks of one submission and turns them into what the queue stores. What they share is worked out once. */
export class SpecWriter {
  readonly environment: Environment;
  readonly #contexts: Contexts;
  readonly #origin: () => string;
  readonly #cwd = process.cwd();
  readonly #umask = currentUmask();
  readonly #works = new Map<Work, KnownWork>();
  readonly #handlers = new Map<unknown, HandlerRef>();

  /** `origin` gives the submitting script. */
  constructor(contexts: Contexts, origin: () => string, environment = contexts.environment()) {
    this.environment = environment;
    this.#contexts = contexts;
    this.#origin = origin;
  }

  write({ work, params, options }: TaskDraft): TaskSpec {
    const checked = checkOptions(options);
    const { env, cwd } = checked;
    const known = this.#describe(work);
    const { ref, name } = known;
    const handler = options.handler ? this.#describeHandler(options.handler) : undefined;
    const data = ref.kind === 'http' ? (work as { data?: unknown }).data : undefined;
    if (!env && !cwd) known.context ??= this.#context(ref, undefined);
    const context = env || cwd ? this.#context(ref, env, cwd) : (known.context as Context);
    const spec: TaskSpec = Object.assign({ name, work: ref, priority: PRIORITY.normal, context }, checked);
    if (env || cwd) Object.assign(spec, { env: undefined, cwd: undefined });

    if (data !== undefined) spec.params = encodeJson(data, 'data');
    else if (params !== undefined) spec.params = encodeJson(params, 'params');
    // Params stand in for a request's data, but not those that only fill the place before the options.
    if (ref.kind === 'http' && data === undefined && PLACEHOLDERS.has(spec.params)) spec.params = undefined;
    if (ref.kind === 'http') spec.timeout ??= HTTP_TIMEOUT_MS;
    if (spec.timeout === 0) spec.timeout = undefined;
    if (isScript(ref) && (typeof work !== 'function' || isClass(work))) spec.unseen = true;
    if (handler) spec.handler = handler;
    // A custom handler is user code, which a shared worker does not run.
    if (isCustom(handler) && !isScript(ref)) spec.isolate = true;
    if (options.onFailure) spec.onFailure = this.#writeFollowUp(draftOf(options.onFailure), { env, cwd });
    // A follow-up finds its environment still held by the task that failed.
    if (!context.environment && (spec.isolate || spec.onFailure?.context.environment)) {
      spec.context = { ...context, environment: this.environment.name };
    }
    return spec;
  }

  #writeFollowUp(draft: TaskDraft, inherited: Pick<CheckedOptions, 'env' | 'cwd'>): TaskSpec {
    return this.write({ ...draft, options: { ...inherited, ...draft.options } });
  }

  #describe(work: Work): KnownWork {
    let known = this.#works.get(work);
    if (!known) {
      const ref = describeWork(work, this.#origin);
      if (ref.kind === 'module') this.#contexts.noteFile(ref.file, statsOf(ref));
      known = { ref, name: defaultName(ref, work) };
      this.#works.set(work, known);
    }
    return known;
  }

  #describeHandler(handler: unknown): HandlerRef {
    let ref = this.#handlers.get(handler);
    if (!ref) {
      ref = describeHandler(handler);
      if (typeof ref.class === 'object') this.#contexts.noteFile(ref.class.file, statsOf(ref.class));
      this.#handlers.set(handler, ref);
    }
    return ref;
  }

  #context(work: WorkRef, added: Context['env'], cwd = this.#cwd): Context {
    const submittedFrom = cwd === this.#cwd ? undefined : this.#cwd;
    const umask = this.#umask;
    const shared = { host: '', cwd, submittedFrom, node: process.execPath, nodeFlags: INHERITED_NODE_FLAGS, umask };
    if (work.kind === 'http') {
      // All that a request takes from its submitter's environment is the certificates to trust.
      const certificates = added?.NODE_EXTRA_CA_CERTS ?? process.env.NODE_EXTRA_CA_CERTS;
      const env = certificates ? { NODE_EXTRA_CA_CERTS: certificates } : undefined;
      return { workerKey: `http ${certificates ?? ''}`, env, ...shared };
    }
    const { inheritedEnv } = this.#contexts;
    const env = added && inheritedEnv ? { ...inheritedEnv, ...added } : (added ?? inheritedEnv);
    const workerKey = isScript(work) ? this.#contexts.workerKey({ cwd, env, umask }, projectOf(work)) : 'command';
    return { workerKey, environment: this.environment.name, env, ...shared };
  }
}

/** Asks a class that the submitter has in hand for its attempts and lock. Options that were given come first. */
export async function applyClassOptions(spec: TaskSpec, work: Untyped): Promise<void> {
  const { getMaximumAttempts, getLockIdentifier } = work.prototype;
  // Without these on the prototype it is not constructed here, and the worker looks for them on the instance.
  if (!getMaximumAttempts && !getLockIdentifier) return;
  const { attempts, lock } = await classOptionsOf(instantiate(work), JSON.parse(spec.params ?? '{}'));
  if (attempts !== undefined) spec.retry ??= { ...DEFAULT_RETRY, attempts };
  spec.lock ??= lock;
  spec.unseen = undefined;
}
