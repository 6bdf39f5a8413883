import type { JSX } from 'preact';
import { formatDuration } from '../../common/format-duration.ts';
import type { StatusRecord } from '../../queue/status-record.ts';
import { formatMoment, formatRunTime } from '../format.ts';

export function Facts({ task }: { task: StatusRecord }): JSX.Element {
  const facts = Object.entries(factsOf(task)).filter(([, value]) => value !== null && value !== '');
  return (
    <dl class="facts">
      {facts.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function factsOf(task: StatusRecord): Record<string, string | number | null> {
  const { repeat, pid, startedAt, completedAt } = task;
  return {
    Id: task.id,
    Group: task.group,
    Batch: task.batch,
    Priority: task.priority,
    Attempts: `${task.attempts} of ${task.maxAttempts}`,
    Repeats: repeat && `every ${formatDuration(repeat.every)}, ${repeat.done} of ${repeat.times ?? '∞'} done`,
    Added: formatMoment(task.createdAt),
    Due: task.waitingFor && formatMoment(task.runAt),
    Started: startedAt && formatMoment(startedAt),
    Ended: completedAt && formatMoment(completedAt),
    Duration: formatRunTime(task),
    Process: pid && `${pid} on ${task.host}`,
    'Exit code': task.exitCode,
    Signal: task.signal,
    Folder: task.work.kind === 'http' ? null : task.cwd,
  };
}
