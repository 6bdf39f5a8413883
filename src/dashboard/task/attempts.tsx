import type { JSX } from 'preact';
import { formatDuration } from '../../common/format-duration.ts';
import type { AttemptSummary } from '../../queue/status-record.ts';
import { statusOfAttempt } from '../../server/api/attempt-status.ts';
import { clip, formatMoment } from '../format.ts';
import { StatusBadge } from '../ui/parts.tsx';

export function Attempts({ history }: { history: AttemptSummary[] }): JSX.Element | null {
  if (history.length === 0) return null;
  return (
    <section aria-label="Attempts">
      <h3>Attempts</h3>
      <ol class="attempts" reversed>
        {history.toReversed().map((attempt) => (
          <li key={attempt.startedAt}>
            <StatusBadge status={statusOfAttempt(attempt)} />
            <span>{formatMoment(attempt.startedAt)}</span>
            <span>{formatDuration((attempt.endedAt ?? Date.now()) - attempt.startedAt)}</span>
            <span class="muted">
              {clip(attempt.error?.message ?? `process ${attempt.pid} on ${attempt.host}`, 500)}
            </span>
          </li>
        ))}
      </ol>
    </section>
  );
}
