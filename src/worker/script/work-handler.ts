import { writeFileSync } from 'node:fs';
import { intercept, wrapMethods } from '../../attach/adapt.ts';
import type { Awaitable } from '../../common/types.ts';
import { BINDING } from '../../handler/binding.ts';
import { logLine } from '../../handler/byte-log-handler.ts';
import type { TaskHandler } from '../../handler/handler.ts';
import type { Recorder } from '../../recording/recorder.ts';
import type { Verdict } from '../../work/outcome.ts';
import type { Progress } from './progress.ts';
import type { StopSignal } from './stop-signal.ts';

export interface AttemptParts {
  recorder: Recorder;
  verdict: Verdict;
  progress: Progress;
  stopSignal: StopSignal;
  isOver(): boolean;
}

const STDOUT = 1;

/** The handler as the work gets it. */
export function handlerForWork({ recorder, verdict, progress, stopSignal, isOver }: AttemptParts): TaskHandler {
  const { handler, inTurn } = recorder;
  handler[BINDING].attempt = {
    get signal(): AbortSignal {
      return stopSignal.signal;
    },
    complete: (result) => verdict.complete(result),
    fail: (reason) => verdict.fail(reason),
    setPercent: (percent) => progress.report(percent),
  };

  // Through stdout, so that it keeps its place among what is printed, and is on disk before the call returns.
  // A handler that outlives its task must not write there, where the next task's log is by then.
  const writeLogLate = handler.writeLog.bind(handler);
  handler.writeLog = async (message: unknown): Promise<void> => {
    if (isOver()) await writeLogLate(message);
    else writeFileSync(STDOUT, logLine(message));
  };

  // A subclass may override these without calling super, and its version may be async and not awaited.
  const settle = (method: 'complete' | 'error', value: unknown): Awaitable<unknown> => {
    if (method === 'complete') verdict.complete(value);
    else verdict.fail(value);
    return inTurn(() => handler[method](value));
  };
  return intercept(handler, {
    ...wrapMethods(handler, ['set', 'setValues'], recorder.write),
    ...wrapMethods(handler, ['get', 'getPercent'], (call) => {
      progress.flush();
      return inTurn(call);
    }),
    ...wrapMethods(handler, ['readLog'], (call) => recorder.catchUp().then(() => inTurn(call))),
    complete: (result) => settle('complete', result),
    error: (reason) => settle('error', reason),
  });
}
