import type { Command } from 'commander';
import type { GroupSummary, Metrics } from '../../client/metrics.ts';
import { formatDuration } from '../../common/format-duration.ts';
import { STATUSES } from '../../common/types.ts';
import { countUnfinished } from '../../queue/records.ts';
import { addExamples } from '../help.ts';
import { STATUS_COLORS } from '../output/colors.ts';
import { formatCount, plural } from '../output/format.ts';
import { note, print, printJson } from '../output/print.ts';
import { type Cell, renderFields, renderTable } from '../output/table.ts';
import { managerOf, wantsJson } from '../session.ts';

const MAX_GROUPS = 50;

export function define(command: Command): void {
  command.action(metrics);
  addExamples(command, { 'taskfork metrics --json | jq .current.pending': 'how many tasks are waiting' });
}

async function metrics(_flags: object, command: Command): Promise<void> {
  const manager = managerOf(command);
  const metrics = await manager.getMetrics();
  if (wantsJson(command)) return printJson(metrics);

  const groups = (await manager.getGroups())
    .filter(isInUse)
    .sort((a, b) => countUnfinished(b.current) - countUnfinished(a.current));
  print([...renderTotals(metrics), '', ...renderCurrent(metrics, groups.slice(0, MAX_GROUPS))].join('\n'));
  if (groups.length > MAX_GROUPS) note(`Cut short at the ${MAX_GROUPS} busiest of ${plural(groups.length, 'group')}.`);
}

function isInUse({ paused, concurrency, current }: GroupSummary): boolean {
  return paused || concurrency !== null || Object.values(current).some((count) => count > 0);
}

function renderTotals(metrics: Metrics): string[] {
  return renderFields({
    Submitted: formatCount(metrics.totalTasks),
    Completed: formatCount(metrics.completedTasks),
    Failed: formatCount(metrics.failedTasks),
    Cancelled: formatCount(metrics.cancelledTasks),
    Retried: formatCount(metrics.retriedTasks),
    'Average time': formatDuration(metrics.averageExecutionTime),
  });
}

function renderCurrent(metrics: Metrics, groups: GroupSummary[]): string[] {
  const rows = [{ ...metrics, name: '(all)' }, ...groups].map(({ name, concurrency, paused, current }): Cell[] => [
    name,
    paused ? { text: 'paused', color: 'yellow' } : String(concurrency ?? 'shared'),
    ...STATUSES.map(
      (status): Cell => ({
        text: formatCount(current[status]),
        color: current[status] ? STATUS_COLORS[status] : 'dim',
      }),
    ),
  ]);
  const counts = STATUSES.map((status) => ({ title: status.toUpperCase(), alignRight: true }));
  return renderTable([{ title: 'GROUP', minWidth: 10 }, { title: 'SLOTS', alignRight: true }, ...counts], rows);
}
