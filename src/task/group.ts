import { expectBoolean, expectKey } from '../common/expect.ts';
import { newId } from '../common/ids.ts';
import type { ParamsAnd, Work } from '../work/types.ts';
import { type Middleware, type MiddlewareStep, toStep } from './middleware.ts';
import { copyOfDraft, type PriorityOrOptions } from './options.ts';
import type { SubmitOptions } from './submitter.ts';
import { expectSlots, type TaskManager } from './task-manager.ts';
import { TaskSet } from './task-set.ts';

/** Tasks under one name. One task's final failure cancels the rest of its dispatch, unless failures are allowed. */
export class TaskGroup extends TaskSet {
  readonly name: string;
  readonly #middleware: MiddlewareStep[] = [];
  #concurrency: number | null | undefined;
  #allowsFailures = false;

  constructor(name = `group-${newId()}`, { manager }: { manager?: TaskManager } = {}) {
    super(manager);
    this.name = expectKey(name, 'The group’s name');
  }

  add<Params>(
    work: Work<Params>,
    ...[params, priorityOrOptions]: ParamsAnd<Params, [priorityOrOptions?: PriorityOrOptions]>
  ): this {
    const options = typeof priorityOrOptions === 'number' ? { priority: priorityOrOptions } : priorityOrOptions;
    this.drafts.push(copyOfDraft({ work, params, options: { ...options, group: this.name } }));
    return this;
  }

  /** Gives the name that many slots of its own, in every process. With `null` it shares the manager's. */
  concurrency(slots: number | null): this {
    this.#concurrency = expectSlots(slots);
    return this;
  }

  allowFailures(allow = true): this {
    this.#allowsFailures = expectBoolean(allow, 'The argument of allowFailures');
    return this;
  }

  middleware(middleware: Middleware): this {
    this.#middleware.push(toStep(middleware));
    return this;
  }

  protected submitOptions(): SubmitOptions {
    const concurrency = this.#concurrency;
    return {
      isList: true,
      middleware: this.#middleware,
      failTogether: !this.#allowsFailures,
      limit: concurrency === undefined ? undefined : { group: this.name, concurrency },
    };
  }
}
