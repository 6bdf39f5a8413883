import { expectOptions } from '../common/expect.ts';
import type { HandlerOptions } from './handler.ts';
import { expectTaskId } from './paths.ts';

/** Refuses unknown options and an unusable `taskId`. */
export function expectHandlerOptions(options: HandlerOptions, known: readonly string[]): void {
  expectOptions(options, [...known, 'taskId'], 'handler option');
  if (options.taskId !== undefined) expectTaskId(options.taskId);
}
