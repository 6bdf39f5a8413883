import type { RunningTask } from '../queue/task.ts';
import { finishDead } from '../queue/transitions/finish.ts';
import { failure } from '../work/outcome.ts';
import type { Shift } from './shift.ts';

/** Fails an attempt that could not even be set up. The manager tells its handler, if that can be done. */
export async function failUnopened(shift: Shift, task: RunningTask, error: unknown): Promise<void> {
  await shift.write((tx) => finishDead(tx, task, failure(error)));
}
