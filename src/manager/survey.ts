import type { Steps } from '../queue/contract.ts';
import { runningOnThisHost } from '../queue/listing.ts';
import type { Records } from '../queue/records.ts';
import { firstDueTime } from '../queue/schedules.ts';
import type { RunningTask } from '../queue/task.ts';
import type { Transaction } from '../queue/transaction.ts';
import { onlySubmits } from '../queue/transitions/hosts.ts';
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
  /** How many tasks are pending. */
  pending: number;
  /** Until a line that is left to one worker opens to others again. */
  rushLeftMs: number;
  uncopied: Records['uncopied'][];
  /** When a schedule next needs looking at. Absent if none is started. */
  nextScheduleAt?: number;
}

const UNCOPIED_AT_ONCE = 500;

export function* survey(tx: Transaction): Steps<Survey> {
  return {
    now: tx.now,
    running: yield* runningOnThisHost(tx),
    nextDueAt: yield* nextDueTime(tx),
    hasStartable: (yield* nextOfAnyKind(tx, () => true)) !== undefined,
    pending: tx.summary.current.pending,
    rushLeftMs: rushLeft(tx),
    uncopied: tx.summary.uncopied > 0 ? yield* uncopiedFor(tx) : [],
    nextScheduleAt: (yield* plansSchedules(tx)) ? yield* firstDueTime(tx) : undefined,
  };
}

// A host that only submits keeps no manager running for the others' tasks and schedules.
function* nextDueTime(tx: Transaction): Steps<number> {
  const time = (yield* frontOf(tx, DELAYED_LINE))?.runAt ?? Infinity;
  return onlySubmits(tx) && time > ((yield* tx.get('lastDirectRun', tx.host.id)) ?? 0) ? Infinity : time;
}

function* plansSchedules(tx: Transaction): Steps<boolean> {
  if (!tx.summary.startedFiles) return false;
  if (!onlySubmits(tx)) return true;
  return (yield* tx.scan('scheduleFile')).some(([, { startedBy, host }]) => startedBy && host === tx.host.id);
}

/** This host's, and those that another has left for a whole lease, and so is probably gone. */
function* uncopiedFor(tx: Transaction): Steps<Records['uncopied'][]> {
  return (yield* tx.scan('uncopied', { limit: UNCOPIED_AT_ONCE })).flatMap(([, record]) => {
    if (record.host === tx.host.id) return record;
    return tx.now - record.since > (tx.host.leaseMs ?? 0) ? { ...record, copier: undefined } : [];
  });
}

export function hasWork({ running, nextDueAt, hasStartable, uncopied, nextScheduleAt }: Survey): boolean {
  return (
    running.length > 0 || nextDueAt < Infinity || hasStartable || uncopied.length > 0 || nextScheduleAt !== undefined
  );
}
