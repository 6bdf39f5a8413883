import type { Steps } from '../contract.ts';

/** Runs steps on a store that answers at once. */
export function drive<T>(steps: Steps<T>): T {
  let step = steps.next();
  while (!step.done) step = steps.next(step.value);
  return step.value;
}
