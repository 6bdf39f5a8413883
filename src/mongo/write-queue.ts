/** Keeps writes in order. Those that arrive while one is under way go out together, as the next. */
export class WriteQueue<Item> {
  readonly #write: (items: Item[]) => Promise<void>;
  #waiting: Item[] | undefined;
  #last: Promise<void> = Promise.resolve();

  constructor(write: (items: Item[]) => Promise<void>) {
    this.#write = write;
  }

  add(item: Item): Promise<void> {
    if (!this.#waiting) {
      const items: Item[] = [];
      this.#waiting = items;
      this.#last = this.idle().then(() => {
        this.#waiting = undefined;
        return this.#write(items);
      });
    }
    this.#waiting.push(item);
    return this.#last;
  }

  /** Resolves once everything added so far has been written, or has failed. */
  idle(): Promise<void> {
    return this.#last.catch(() => {});
  }
}
