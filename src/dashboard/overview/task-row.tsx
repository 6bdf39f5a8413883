import type { JSX } from 'preact';
import type { StatusRecord } from '../../queue/status-record.ts';
import { clip, formatRunTime, formatWork } from '../format.ts';
import { linkTo } from '../route.ts';
import { Progress, StatusBadge, Time } from '../ui/parts.tsx';

const LONGEST_TEXT = 300;

export function TaskRow({ task }: { task: StatusRecord }): JSX.Element {
  const { id, name, group, status } = task;
  return (
    <tr data-status={status}>
      <td class="status">
        <StatusBadge status={status} />
      </td>
      <td>
        <a class="task-link one-line" href={linkTo({ task: id })}>
          {name}
        </a>
        <code class="one-line muted">{clip(formatWork(task), LONGEST_TEXT)}</code>
      </td>
      <td class="group">
        {group !== null && (
          <a class="tag one-line" href={linkTo({ group })} tabIndex={-1}>
            {group}
          </a>
        )}
      </td>
      <td class="detail">
        <Detail task={task} />
      </td>
      <td class="duration">{formatRunTime(task)}</td>
      <td class="age muted">
        <Time time={task.createdAt} />
      </td>
    </tr>
  );
}

/** The one thing worth knowing about a task with that status. */
function Detail({ task }: { task: StatusRecord }): JSX.Element {
  const { status, percent, runAt, attempts, maxAttempts, error, waitingFor } = task;
  if (status === 'completed' || status === 'processing') return <Progress percent={percent} />;
  if (waitingFor === null) return <span class="one-line reason">{clip(error?.message ?? '', LONGEST_TEXT)}</span>;
  if (runAt <= Date.now()) return <span class="one-line muted">waits for {waitingFor}</span>;
  return (
    <span class="one-line muted">
      {status === 'retrying' ? `attempt ${attempts + 1} of ${maxAttempts}` : 'starts'} <Time time={runAt} />
    </span>
  );
}
