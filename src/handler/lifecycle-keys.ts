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

export type LifecycleKey = (typeof LIFECYCLE_KEYS)[number];

export function isLifecycleKey(key: string): key is LifecycleKey {
  return (LIFECYCLE_KEYS as readonly string[]).includes(key);
}
