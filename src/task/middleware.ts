import { refuse } from '../common/expect.ts';
import { isPlainObject } from '../common/json.ts';
import type { Awaitable, Untyped } from '../common/types.ts';
import { copyOfDraft, type TaskDraft } from './options.ts';

type Process = (task: TaskDraft) => Awaitable<TaskDraft>;

/** Sees each task in the submitter before it is stored, and returns it, changed or not. */
export type Middleware = Process | { process: Process } | (new () => { process: Process });

export type MiddlewareStep = Process;

export function toStep(middleware: Middleware): MiddlewareStep {
  const given: Untyped = middleware;
  const isClass = typeof given === 'function' && (given.prototype?.process || /^class\b/.test(String(given)));
  const instance = isClass && !given.process ? new given() : given;
  if (typeof instance?.process === 'function') return (task) => instance.process(task);
  if (typeof instance === 'function') return instance;
  return refuse('Middleware', 'a function, or an object or class with process(task)', middleware);
}

export async function applyMiddleware(steps: readonly MiddlewareStep[], draft: TaskDraft): Promise<TaskDraft> {
  // Copies, so that a change to one task does not reach others that were given the same params or options.
  let task = copyOfDraft(draft);
  // Middleware often adds to the params, so a task without any has an empty object there.
  if (task.params === undefined) task.params = {};
  for (const step of steps) {
    task = await step(task);
    if (!task?.work) refuse('What middleware returns', 'the task: { work, params, options }', task);
  }
  const hasNoParams = draft.params === undefined && isPlainObject(task.params) && Object.keys(task.params).length === 0;
  return { ...task, params: hasNoParams ? undefined : task.params, options: task.options ?? {} };
}
