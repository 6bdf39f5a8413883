import type { JSX } from 'preact';
import type { Metrics } from '../../client/metrics.ts';
import { formatDuration } from '../../common/format-duration.ts';
import { STATUSES, type Status } from '../../common/types.ts';
import { formatCount, plural } from '../format.ts';
import { linkTo } from '../route.ts';
import { Icon } from '../ui/icon.tsx';

/** A tile for each status, which also filters the table. */
export function Counts({ metrics, selected }: { metrics: Metrics; selected: string | undefined }): JSX.Element {
  const notes = notesOf(metrics);
  return (
    <nav class="counts" aria-label="Tasks by status">
      {STATUSES.map((status) => (
        <a
          key={status}
          class="card count"
          data-status={status}
          href={linkTo({ status: status === selected ? undefined : status })}
          aria-current={status === selected}
        >
          <span class="count-label">
            <Icon name={status} />
            {status}
          </span>
          <strong>{formatCount(metrics.current[status])}</strong>
          <span class="muted">{notes[status]}</span>
        </a>
      ))}
    </nav>
  );
}

const share = new Intl.NumberFormat(undefined, { style: 'percent', maximumSignificantDigits: 2 });

function notesOf({ current, ...metrics }: Metrics): Record<Status, string> {
  const finished = current.completed + current.failed + current.cancelled;
  const ofFinished = (count: number): string => `${share.format(count && count / finished)} of finished`;
  return {
    pending: metrics.paused ? 'the queue is paused' : 'waiting to start',
    processing: plural(metrics.concurrency, 'shared slot'),
    retrying: 'between attempts',
    completed: metrics.completedTasks > 0 ? `${formatDuration(metrics.averageExecutionTime)} on average` : 'none yet',
    failed: ofFinished(current.failed),
    cancelled: ofFinished(current.cancelled),
  };
}
