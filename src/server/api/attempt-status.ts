import type { ErrorRecord } from '../../common/error-record.ts';
import type { Status } from '../../common/types.ts';

/** How one attempt went, whatever became of its task. */
export function statusOfAttempt({ endedAt, error }: { endedAt?: number | null; error?: ErrorRecord | null }): Status {
  if (!endedAt) return 'processing';
  if (!error) return 'completed';
  return error.name === 'CancelledError' ? 'cancelled' : 'failed';
}
