/** Runs before each write, and refuses it by throwing. */
export type WriteCheck = () => Promise<void> | undefined;

/** Keeps writes in order. Those that arrive while one is under way go out together, as the next. */
export class WriteQueue<Item> {
  readonly #write: (items: Item[]) => Promise<void>;
  readonly #check: WriteCheck | undefined;
  #waiting: Item[] | undefined;
  #last: Promise<void> = Promise.resolve();

  constructor(write: (items: Item[]) => Promise<void>, check?: WriteCheck) {
    this.#write = write;
    this.#check = check;
  }

  add(item: Item): Promise<void> {
    if (!this.#waiting) {
      const items: Item[] = [];
      this.#waiting = items;
      this.#last = this.idle().then(async () => {
        this.#waiting = undefined;
        await this.#check?.();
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
