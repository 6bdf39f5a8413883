/** The longest delay that setTimeout honours. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** Lets a loop sleep until something happens. A ring that comes while the loop is busy ends its next sleep at once. */
export class Alarm {
  #hasRung = false;
  #wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.#hasRung = true;
    this.#wake?.();
  };

  /** For a loop that is about to look at all that a ring so far could have meant. */
  clear(): void {
    this.#hasRung = false;
  }

  async sleep(atMostMs: number): Promise<void> {
    if (!this.#hasRung) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        timer = setTimeout(resolve, Math.min(Math.max(atMostMs, 0), MAX_TIMER_MS));
      });
      clearTimeout(timer);
    }
    this.#hasRung = false;
  }
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
