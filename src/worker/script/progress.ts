import { steadyNow } from '../../common/clock.ts';

const INTERVAL_MS = 100;

/** Stores progress at each whole percent, and in between at most ten times a second, so a tight loop can report it. */
export class Progress {
  readonly #store: (percent: number) => Promise<unknown>;
  #stored = -1;
  #storedAt = 0;
  #unstored: number | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(store: (percent: number) => Promise<unknown>) {
    this.#store = store;
  }

  async report(percent: number): Promise<void> {
    this.#unstored = percent;
    const isNews = Math.floor(percent) !== Math.floor(this.#stored);
    if (isNews || steadyNow() - this.#storedAt >= INTERVAL_MS) await this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), INTERVAL_MS).unref();
  }

  flush(): Promise<unknown> | undefined {
    const percent = this.#unstored;
    if (percent === undefined) return undefined;
    clearTimeout(this.#timer);
    this.#unstored = this.#timer = undefined;
    this.#stored = percent;
    this.#storedAt = steadyNow();
    // A long job must not fail because its progress could not be shown.
    return this.#store(percent).catch(() => undefined);
  }
}
