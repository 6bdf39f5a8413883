const SMOOTHING = 0.2;
const LONGEST_PAUSE_MS = 1000;
const LONGEST_POLL_MS = 200;
/** In round trips. */
const BACK_OFF = { inFlood: 600, otherwise: 4 };
const FLOOD_GAP = 3;

/** How long a writer waits for others. It goes by the time that a commit takes, so it suits a slow network too. */
export class Pace {
  #tripMs = 1;
  #committedAt = -Infinity;

  noteCommit(tookMs: number): void {
    // One outage says nothing about the next commit.
    this.#tripMs += SMOOTHING * (Math.min(tookMs, 4 * this.#tripMs) - this.#tripMs);
    this.#committedAt = performance.now();
  }

  /** Whether this process does little but write. */
  get isFlooding(): boolean {
    return performance.now() - this.#committedAt < FLOOD_GAP * this.#tripMs;
  }

  /** One flooding writer that goes on alone is faster than two that take turns, so the other stands back for long. */
  backOffMs(inFlood: boolean): number {
    return Math.random() * Math.min(BACK_OFF[inFlood ? 'inFlood' : 'otherwise'] * this.#tripMs, LONGEST_PAUSE_MS);
  }

  pollMs(polls: number): number {
    return (0.5 + Math.random()) * Math.min(2 * polls * this.#tripMs, LONGEST_POLL_MS);
  }
}
