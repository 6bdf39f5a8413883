export type Awaitable<T> = T | Promise<T>;

/** The default for params, values and results whose type nobody stated. Callers can use them without a cast. */
// biome-ignore lint/suspicious/noExplicitAny: JSON from another process has no static type, as with JSON.parse.
export type Untyped = any;

type Json = string | number | boolean | null | undefined | readonly Json[] | { readonly [key: string]: Json };

/** What a value is after its trip through JSON, where a `Date` becomes a string. */
export type AsJson<T> = unknown extends T
  ? T
  : T extends Json
    ? T
    : T extends { toJSON(): infer Converted }
      ? Converted
      : { [Key in keyof T]: AsJson<T[Key]> };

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
