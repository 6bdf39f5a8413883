import { CANCELLED_BY_CALLER } from '../../client/cancelling.ts';
import type { ErrorRecord } from '../../common/error-record.ts';
import type { Status } from '../../common/types.ts';
import { CommandFailure } from '../errors.ts';
import { formatCount, plural } from '../output/format.ts';
import { escapeText } from '../output/text.ts';
import { firstLine, labelOf } from '../tasks/describe.ts';

/** More than this many are counted and not named. */
export const MAX_NAMED = 50;

export interface Ended {
  id: string;
  name: string;
  status: Status;
  error?: ErrorRecord | null;
}

/** Fails, and names the tasks, unless they completed. They may be only the first of `count`, among `total`. */
export function expectCompleted(tasks: readonly Ended[], count: number, total: number): void {
  const lines = tasks.filter(({ status }) => status !== 'completed').map(describeEnd);
  if (lines.length === 0) return;
  if (total === 1) throw new CommandFailure(`Task ${lines[0]}`);
  const more =
    count > lines.length
      ? [`and ${formatCount(count - lines.length)} more, which "taskfork list --status failed,cancelled" shows`]
      : [];
  throw new CommandFailure(
    [`${formatCount(count)} of ${plural(total, 'task')} did not complete:`, ...lines, ...more].join('\n  '),
  );
}

function describeEnd(task: Ended): string {
  const reason = task.error && task.error.message !== CANCELLED_BY_CALLER ? `: ${firstLine(task.error.message)}` : '.';
  return escapeText(`${labelOf(task)} ${task.status === 'failed' ? 'failed' : 'was cancelled'}${reason}`);
}
