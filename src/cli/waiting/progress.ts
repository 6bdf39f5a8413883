import { formatDuration } from '../../common/format-duration.ts';
import { maskPasswords } from '../../common/mask.ts';
import { STATUSES } from '../../common/types.ts';
import { type Counts, countUnfinished } from '../../queue/records.ts';
import { maxAttemptsOf, type StoredTask } from '../../queue/task.ts';
import { paint, STATUS_COLORS } from '../output/colors.ts';
import { formatBar, formatCount } from '../output/format.ts';
import { type Cell, renderTable } from '../output/table.ts';
import type { Progress } from './awaited.ts';

const BAR_WIDTH = 24;
const MAX_ROWS = 10;

export function totalOf(counts: Counts): number {
  return STATUSES.reduce((sum, status) => sum + counts[status], 0);
}

/** A bar for all the tasks, and a row for each that is running. */
export function renderProgress(
  { counts, running, isPaused }: Progress,
  elapsed: number,
  terminal: NodeJS.WriteStream,
): string[] {
  const total = totalOf(counts);
  const ended = total - countUnfinished(counts);
  const done = running.reduce((sum, { percent = 0 }) => sum + percent / 100, ended);
  // Only the end of the last task fills the bar.
  const percent = ended === total ? 100 : Math.min((100 * done) / total, 99);
  const color = ended < total ? 'cyan' : counts.completed === total ? 'green' : 'red';
  const bar = paint(color, formatBar(percent, BAR_WIDTH), terminal);
  const tally = STATUSES.filter((status) => counts[status] > 0).map((status) =>
    paint(STATUS_COLORS[status], `${formatCount(counts[status])} ${status}`, terminal),
  );
  const columns = [{}, { minWidth: 10 }, { isOptional: true }, { alignRight: true }, { isOptional: true }];
  return [
    `${bar}  ${formatCount(ended)}/${formatCount(total)}  ${formatDuration(elapsed)}`,
    tally.join(', ') + (isPaused && ended < total ? ' (paused: see "taskfork resume")' : ''),
    ...renderTable(columns, running.slice(0, MAX_ROWS).map(rowOf), terminal),
  ];
}

function rowOf(task: StoredTask): Cell[] {
  return [
    { text: `  ${task.id}`, color: 'dim' },
    maskPasswords(task.name),
    task.percent === undefined ? '' : formatBar(task.percent),
    formatDuration(Date.now() - (task.latest?.startedAt ?? 0)),
    task.attempts > 1 ? `try ${task.attempts}/${maxAttemptsOf(task)}` : '',
  ];
}
