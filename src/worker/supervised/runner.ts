import type { Awaitable } from '../../common/types.ts';
import type { StopRequest } from '../../queue/task.ts';
import type { Assignment } from '../../queue/transitions/claim.ts';
import type { Outcome } from '../../work/outcome.ts';
import type { Shift } from '../shift.ts';

/** An attempt that a worker watches from outside. */
export interface Supervised {
  /** Settles once nothing of the attempt is left running. */
  outcome: Promise<Outcome>;
  /** Settles once nothing of the attempt is left. It may be called again with a later request, and after the end. */
  stop(request: StopRequest): Awaitable<void>;
}

/** Starts an attempt. Whatever it prints is appended to `outputFile`. */
export type Runner = (shift: Shift, assignment: Assignment, outputFile: string) => Supervised;
