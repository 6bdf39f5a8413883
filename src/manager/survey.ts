import type { Steps } from '../queue/contract.ts';
import { runningOnThisHost } from '../queue/listing.ts';
import type { Records } from '../queue/records.ts';
import { firstDueTime } from '../queue/schedules.ts';
import type { RunningTask } from '../queue/task.ts';
import type { Transaction } from '../queue/transaction.ts';
import { DELAYED_LINE, frontOf } from '../queue/transitions/lines.ts';
import { nextOfAnyKind, rushLeft } from '../queue/transitions/next.ts';

/** All that the manager acts on. It keeps nothing that it can't read here again. */
export interface Survey {
  /** By the queue's clock. */
  now: number;
  running: RunningTask[];
  /** When the first delayed task is due. */
  nextDueAt: number;
  hasStartable: boolean;
  /** Until a line that is left to one worker opens to others again. */
  rushLeftMs: number;
  uncopied: Records['uncopied'][];
  /** When a schedule next needs looking at. Absent if none is started. */
  nextScheduleAt?: number;
}

const UNCOPIED_AT_ONCE = 500;

export function* survey(tx: Transaction): Steps<Survey> {
  const uncopied = yield* tx.scan('uncopied', { prefix: `${tx.host.id}/`, limit: UNCOPIED_AT_ONCE });
  return {
    now: tx.now,
    running: yield* runningOnThisHost(tx),
    nextDueAt: (yield* frontOf(tx, DELAYED_LINE))?.runAt ?? Infinity,
    hasStartable: (yield* nextOfAnyKind(tx, () => true)) !== undefined,
    rushLeftMs: rushLeft(tx),
    uncopied: uncopied.map(([, record]) => record),
    nextScheduleAt: tx.summary.startedFiles ? yield* firstDueTime(tx) : undefined,
  };
}

export function hasWork({ running, nextDueAt, hasStartable, uncopied, nextScheduleAt }: Survey): boolean {
  return (
    running.length > 0 || nextDueAt < Infinity || hasStartable || uncopied.length > 0 || nextScheduleAt !== undefined
  );
}
