import type { StatusRecord } from '../queue/status-record.ts';
import { BINDING } from './binding.ts';
import type { Handler } from './handler.ts';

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

export function isLifecycleKey(key: string): key is keyof Lifecycle {
  return (LIFECYCLE_KEYS as readonly string[]).includes(key);
}

/** `status` comes last, so that a handler which sets one key at a time has the rest when it shows the end. */
export function lifecycleOf(record: Partial<Lifecycle>): Lifecycle {
  return Object.fromEntries(LIFECYCLE_KEYS.map((key) => [key, record[key] ?? null])) as Lifecycle;
}

/** Sets the lifecycle keys to what they are at this revision of the task. */
export function copyLifecycle(handler: Handler, record: Partial<Lifecycle>, revision = 0): Promise<void> {
  handler[BINDING].revision = revision;
  return handler.setValues(lifecycleOf(record));
}
