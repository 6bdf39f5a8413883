import { writeFileSync } from 'node:fs';
import { type Interceptors, intercept } from '../../attach/adapt.ts';
import { type AttemptLink, BINDING } from '../../handler/binding.ts';
import { logLine } from '../../handler/byte-log-handler.ts';
import type { TaskHandler } from '../../handler/handler.ts';
import type { Recorder } from '../../recording/recorder.ts';

/** The running attempt, as its handler needs it. */
export interface LiveAttempt extends AttemptLink {
  readonly recorder: Recorder;
  readonly isOver: boolean;
  flushProgress(): unknown;
}

const STDOUT = 1;

const inTurn = ({ recorder }: LiveAttempt, call: () => unknown): unknown => recorder.inTurn(call);
const write = ({ recorder }: LiveAttempt, call: () => unknown): unknown => recorder.write(call);

function readInTurn(attempt: LiveAttempt, call: () => unknown): unknown {
  attempt.flushProgress();
  return inTurn(attempt, call);
}

const INTERCEPTORS: Interceptors<LiveAttempt> = {
  set: write,
  setValues: write,
  get: readInTurn,
  getPercent: readInTurn,
  readLog: (attempt, call) => attempt.recorder.catchUp().then(() => inTurn(attempt, call)),
  // A subclass may override these two without calling super, and its version may be async and not awaited.
  complete(attempt, call, [result]): unknown {
    attempt.complete(result);
    return inTurn(attempt, call);
  },
  error(attempt, call, [reason]): unknown {
    attempt.fail(reason);
    return inTurn(attempt, call);
  },
};

/** The handler as the work gets it. */
export function handlerForWork(attempt: LiveAttempt): TaskHandler {
  const { handler } = attempt.recorder;
  handler[BINDING].attempt = attempt;

  // Through stdout, so that it keeps its place among what is printed, and is on disk before the call returns.
  // A handler that outlives its task must not write there, where the next task's log is by then.
  const writeLogLate = handler.writeLog;
  handler.writeLog = async (message: unknown): Promise<void> => {
    if (attempt.isOver) await writeLogLate.call(handler, message);
    else writeFileSync(STDOUT, logLine(message));
  };
  return intercept(handler, INTERCEPTORS, attempt);
}
