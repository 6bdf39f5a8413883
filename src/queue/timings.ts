import type { Host } from './contract.ts';

/** The times that follow from how long a transaction and a worker's start take. */
export interface Timings {
  /** Work this short is over far sooner than the transaction around it. */
  trivialWorkMs: number;
  /** How soon after a rush's last claim the other workers join in again. */
  rushMs: number;
  /** Time for a worker to start, and to find out whether its tasks are so short that company would only slow it. */
  settlingMs: number;
  /** An idle worker that has seen others do all the work for this long makes room for them: ten times its start. */
  passedOverMs: number;
  /** How often a worker looks at the queue unasked. */
  pollMs: number;
}

const LOCAL: Timings = { trivialWorkMs: 0.05, rushMs: 20, settlingMs: 120, passedOverMs: 500, pollMs: 250 };
/** A transaction is a round trip, and loading MongoDB's driver takes several times the rest of a worker's start. */
const SHARED: Timings = { trivialWorkMs: 0.5, rushMs: 250, settlingMs: 700, passedOverMs: 3000, pollMs: 1000 };

export function timingsOf({ leaseMs }: Host): Timings {
  return leaseMs === undefined ? LOCAL : SHARED;
}
