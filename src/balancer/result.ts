import { describeError } from '../common/error-record.ts';
import type { Untyped } from '../common/types.ts';

interface TimeSpan {
  startedAt: number;
  finishedAt: number;
}

export interface DriverResult<Result = Untyped> {
  /** The driver's name. */
  driver: string;
  success: boolean;
  time: TimeSpan;
  /** What the work returned, or `null`. */
  result: Result | null;
  /** What the work threw, a `DriverTimeoutError`, or `null`. */
  error: Untyped;
}

export interface BalancerResult<Result = Untyped> {
  success: boolean;
  time: TimeSpan;
  /** One entry for each driver that ran, in order. */
  logs: DriverResult<Result>[];
}

/** `false` if `beforeRun` stopped the run. It is typed so that `if (outcome.success)` needs no other check. */
export type BalancerOutcome<Outcome = BalancerResult> =
  NoInfer<Outcome> | (false & { [Key in keyof BalancerResult]?: undefined });

/** JSON would turn an error into `{}`, so a task could not return the run's result. The entry keeps the error itself. */
export function storableAsJson(entry: DriverResult): DriverResult {
  if (entry.error === null) return entry;
  const toJSON = (): DriverResult => ({ ...entry, error: describeError(entry.error) });
  return Object.defineProperty(entry, 'toJSON', { value: toJSON });
}
