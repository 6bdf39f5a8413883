export type Awaitable<T> = T | Promise<T>;

/** The default for params, values and results whose type nobody stated. Callers can use them without a cast. */
// biome-ignore lint/suspicious/noExplicitAny: JSON from another process has no static type, as with JSON.parse.
export type Untyped = any;

export type FinalStatus = 'completed' | 'failed' | 'cancelled';
export type Status = 'pending' | 'processing' | 'retrying' | FinalStatus;

export const UNFINISHED_STATUSES: readonly Status[] = ['pending', 'processing', 'retrying'];
export const FINAL_STATUSES: readonly FinalStatus[] = ['completed', 'failed', 'cancelled'];
export const STATUSES: readonly Status[] = [...UNFINISHED_STATUSES, ...FINAL_STATUSES];

export function isFinal(status: unknown): boolean {
  return status === 'completed' || status === 'failed' || status === 'cancelled';
}

export function isWaiting(status: Status): boolean {
  return status === 'pending' || status === 'retrying';
}
