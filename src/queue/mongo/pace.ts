import { sleep } from '../../common/alarm.ts';
import { steadyNow } from '../../common/clock.ts';

const SMOOTHING = 0.2;
const LONGEST_PAUSE_MS = 1000;
const LONGEST_POLL_MS = 200;
/** In round trips. */
const BACK_OFF = 4;
const STAND_BACK = 800;
const GLANCE_EVERY = 30;
const FLOOD_GAP = 3;
/** In commits. */
const LONG_FLOOD = 20;

/** How long a writer waits for others. It goes by the time that a commit takes, so it suits a slow network too. */
export class Pace {
  #tripMs = 1;
  #committedAt = -Infinity;
  #floodLength = 0;

  noteCommit(tookMs: number, wasFlooding: boolean): void {
    this.#floodLength = wasFlooding ? this.#floodLength + 1 : 0;
    // One outage says nothing about the next commit.
    this.#tripMs += SMOOTHING * (Math.min(tookMs, 4 * this.#tripMs) - this.#tripMs);
    this.#committedAt = steadyNow();
  }

  /** Whether this process does little but write. */
  get isFlooding(): boolean {
    return steadyNow() - this.#committedAt < FLOOD_GAP * this.#tripMs;
  }

  get isInLongFlood(): boolean {
    return this.#floodLength >= LONG_FLOOD;
  }

  backOff(): Promise<void> {
    return sleep(Math.random() * BACK_OFF * this.#tripMs);
  }

  /** One flooding writer alone is faster than two that take turns, so the other waits, but only while the flood lasts. */
  async standBack(readVersion: () => Promise<number>): Promise<void> {
    const until = steadyNow() + (0.5 + Math.random() / 2) * Math.min(STAND_BACK * this.#tripMs, LONGEST_PAUSE_MS);
    for (let seen = await readVersion(), glances = 1; steadyNow() < until; glances++) {
      await sleep(Math.min(glances * GLANCE_EVERY * this.#tripMs, until - steadyNow()));
      const current = await readVersion();
      if (current === seen) return;
      seen = current;
    }
  }

  pollMs(polls: number): number {
    return (0.5 + Math.random()) * Math.min(2 * polls * this.#tripMs, LONGEST_POLL_MS);
  }
}
