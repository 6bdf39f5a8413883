// Checks the keys that say what a task runs, and how. It loads no code, and a handler need not exist yet.
import { resolve } from 'node:path';
import { InvalidInputError, messageOf } from '../../common/errors.ts';
import { expectKey } from '../../common/expect.ts';
import { encodeJson } from '../../common/json.ts';
import { maskPasswords } from '../../common/mask.ts';
import type { Untyped } from '../../common/types.ts';
import { readEnvFile } from '../../home/env-file.ts';
import type { Context, TaskSpec } from '../../queue/task.ts';
import { type CheckedOptions, checkOptions, PRIORITY } from '../../task/options.ts';
import { HTTP_TIMEOUT_MS } from '../../task/specs.ts';
import { splitModulePath } from '../../work/describe.ts';
import { commandWork, httpWork, shellWork } from '../../work/external.ts';
import type { WorkRef } from '../../work/reference.ts';
import { at, type KeyPath, Mistake } from './mistake.ts';
import type { CheckedTask, CheckedWork } from './schema.ts';

const WORK_KEYS = ['handlerClass', 'command', 'shell', 'http'] as const;

export function specOf(name: string, task: CheckedTask, path: KeyPath, dir: string): TaskSpec {
  const { env, ...options } = optionsOf(task, path);
  const envFile = at([...path, 'envFile'], () => checkEnvFile(task.envFile, dir));
  // Its owner is filled in when a run is planned.
  const context: Context = { workerKey: 'schedule', host: '', node: '', cwd: dir, env, envFile };
  const spec = { ...plainSpec(name, task, path, context), ...options };
  if (spec.timeout === 0) spec.timeout = undefined;
  if (task.onFailure) {
    const work = typeof task.onFailure === 'string' ? { handlerClass: task.onFailure } : task.onFailure;
    spec.onFailure = plainSpec(`${name}:onFailure`, work, [...path, 'onFailure'], context);
  }
  return spec;
}

/** What a task runs, in a line that is safe to show. */
export function workLineOf({ handlerClass, command, shell, http }: CheckedWork): string {
  const request = `${(http?.method ?? 'POST').toUpperCase()} ${http?.url}`;
  return maskPasswords(handlerClass ?? command?.join(' ') ?? shell?.trim() ?? request);
}

function plainSpec(name: string, given: CheckedWork, path: KeyPath, context: Context): TaskSpec {
  const [key, other] = WORK_KEYS.filter((candidate) => (given[candidate] ?? undefined) !== undefined);
  if (!key) throw new Mistake(path, 'It must have one of handlerClass, command, shell and http.');
  if (other) throw new Mistake([...path, other], `The task has "${key}" too. Keep one of them.`);
  const work = at([...path, key], () => workOf(given, context.cwd));

  const { data, workload } = withoutNulls({ data: given.http?.data, workload: given.workload });
  if (data !== undefined && workload !== undefined) {
    throw new Mistake([...path, 'workload'], 'It is the request’s body, and so is http.data. Keep one of them.');
  }
  const params = data ?? workload;
  const paramsPath = data === undefined ? ['workload'] : ['http', 'data'];
  return {
    name,
    work,
    params:
      params === undefined ? undefined : at([...path, ...paramsPath], () => encodeJson(params, paramsPath.join('.'))),
    context,
    priority: PRIORITY.normal,
    isolate: true,
    unseen: work.kind === 'module' || undefined,
    timeout: work.kind === 'http' ? HTTP_TIMEOUT_MS : undefined,
  };
}

function workOf({ handlerClass, command, shell, http }: CheckedWork, dir: string): WorkRef {
  if (command) return commandWork(command);
  if (typeof shell === 'string') return shellWork(shell);
  if (http) return httpWork(withoutNulls({ ...http, data: null }));
  return { kind: 'module', ...splitModulePath(expectKey(handlerClass, 'It'), dir) };
}

function optionsOf({ retry, timeout, lock, priority, group, env }: CheckedTask, path: KeyPath): CheckedOptions {
  const options = {
    retry: retry && withoutNulls(retry),
    priority: typeof priority === 'string' ? PRIORITY[priority] : priority,
    ...{ timeout, lock, group, env },
  };
  const checked = Object.entries(options).map(([key, value]) =>
    at([...path, key], () => checkOptions({ [key]: value })),
  );
  return Object.assign({}, ...checked);
}

function checkEnvFile(given: string | null | undefined, dir: string): string | undefined {
  if (!given) return undefined;
  const file = resolve(dir, given);
  try {
    readEnvFile(file);
    return file;
  } catch (error) {
    throw new InvalidInputError(`It must be a readable file of NAME=value lines in UTF-8. ${messageOf(error)}`);
  }
}

function withoutNulls(object: object): Untyped {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== null));
}
