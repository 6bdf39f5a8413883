import type { Timings } from '../../queue/timings.ts';

const RUSH_AFTER = 8;
const MOST_COUNTED = 32;

/** Notices when a worker's time goes to the queue and not to its tasks. See hand-over.ts for what follows. */
export class Rush {
  readonly #trivialMs: number;
  #trivialInARow = 0;

  constructor({ trivialWorkMs }: Timings) {
    this.#trivialMs = trivialWorkMs;
  }

  get isOn(): boolean {
    return this.#trivialInARow >= RUSH_AFTER;
  }

  note(workMs: number): void {
    // A task may only look slow because the process was paused, so one alone does not end a long rush.
    if (workMs >= this.#trivialMs) this.#trivialInARow >>= 1;
    else this.#trivialInARow = Math.min(this.#trivialInARow + 1, MOST_COUNTED);
  }
}
