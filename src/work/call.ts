import { InvalidInputError } from '../common/errors.ts';
import { expectInteger, expectKey } from '../common/expect.ts';
import type { Untyped } from '../common/types.ts';
import type { TaskHandler } from '../handler/handler.ts';
import type { Loaded } from './load.ts';
import type { WorkInstance } from './types.ts';

/** A function or a class, made ready to be called in one way. */
export function instantiate(work: Loaded): WorkInstance {
  if (!isClass(work)) return { handle: (params: unknown, handler: TaskHandler) => work(handler, params) };
  const instance = new work();
  if (typeof instance.handle === 'function') return instance;
  throw new InvalidInputError(`The class ${work.name} can't be run. Give it a method handle(params, handler).`);
}

export function isClass(work: Untyped): boolean {
  const { prototype } = work;
  return prototype !== undefined && ('handle' in prototype || /^class\b/.test(Function.prototype.toString.call(work)));
}

/** What a work's class says about itself. */
export interface ClassOptions {
  attempts?: number;
  lock?: string;
}

export async function classOptionsOf(instance: WorkInstance, params: unknown): Promise<ClassOptions> {
  const attempts = (await instance.getMaximumAttempts?.()) ?? undefined;
  const lock = (await instance.getLockIdentifier?.(params)) ?? undefined;
  return {
    attempts: attempts === undefined ? undefined : expectInteger(attempts, 'The result of getMaximumAttempts()', 1),
    lock: lock === undefined ? undefined : expectKey(lock, 'The result of getLockIdentifier()'),
  };
}
