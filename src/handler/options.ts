import { expectOptions } from '../common/expect.ts';
import type { HandlerOptions } from './handler.ts';
import { expectTaskId } from './paths.ts';

/** Refuses an unusable `taskId`, and unknown options unless they are a subclass's own. */
export function expectHandlerOptions(options: HandlerOptions, known: readonly string[], handlerClass: object): void {
  const isSubclass = !Object.hasOwn(handlerClass, 'builtIn');
  expectOptions(options, isSubclass ? Object.keys(options ?? {}) : [...known, 'taskId'], 'handler option');
  if (options.taskId !== undefined) expectTaskId(options.taskId);
}
