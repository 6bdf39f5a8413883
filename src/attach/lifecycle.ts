import type { StatusRecord } from '../queue/status-record.ts';

/** The keys that the runner keeps current in a task's handler. */
export const LIFECYCLE_KEYS = [
  'percent',
  'pid',
  'host',
  'startedAt',
  'completedAt',
  'result',
  'error',
  'status',
] as const;

export type Lifecycle = Pick<StatusRecord, (typeof LIFECYCLE_KEYS)[number]>;

/** `status` comes last, so that a handler which sets one key at a time has the rest when it shows the end. */
export function lifecycleOf(record: Partial<Lifecycle>): Lifecycle {
  return Object.fromEntries(LIFECYCLE_KEYS.map((key) => [key, record[key] ?? null])) as Lifecycle;
}
