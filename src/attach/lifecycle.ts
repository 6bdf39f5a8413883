import { BINDING } from '../handler/binding.ts';
import type { Handler } from '../handler/handler.ts';
import { LIFECYCLE_KEYS, type LifecycleKey } from '../handler/lifecycle-keys.ts';
import type { StatusRecord } from '../queue/status-record.ts';

export type Lifecycle = Pick<StatusRecord, LifecycleKey>;

/** `status` comes last, so that a handler which sets one key at a time has the rest when it shows the end. */
export function lifecycleOf(record: Partial<Lifecycle>): Lifecycle {
  return Object.fromEntries(LIFECYCLE_KEYS.map((key) => [key, record[key] ?? null])) as Lifecycle;
}

/** Sets the lifecycle keys to what they are at this revision of the task. */
export function copyLifecycle(handler: Handler, record: Partial<Lifecycle>, revision = 0): Promise<void> {
  handler[BINDING].revision = revision;
  return handler.setValues(lifecycleOf(record));
}
