// A claim is its attempt's first lease. After that its holder renews one lease for all the attempts that it has.
import { errorRecord } from '../../common/error-record.ts';
import { keyOf } from '../../process/identity.ts';
import type { Outcome } from '../../work/outcome.ts';
import type { Claim } from '../task.ts';

export function leaseNameOf({ host, holder }: Claim): string {
  return `${host}/${keyOf(holder)}`;
}

/** A host's manager has one too, which only shows that it is there. */
export function managerLeaseName(host: string): string {
  return `${host}/manager`;
}

export function leaseLost(message: string): Outcome {
  return { error: errorRecord('LeaseLostError', message) };
}
