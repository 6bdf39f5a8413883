import { createHash } from 'node:crypto';

/** Seeded draws. Each purpose has a sequence of its own, so that timing does not change what is drawn for another. */
export class Random {
  #prefix;
  #draws = 0;

  constructor(seed, purpose) {
    this.#prefix = `${seed} ${purpose}`;
  }

  fraction() {
    return (
      createHash('sha256')
        .update(`${this.#prefix} ${this.#draws++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }

  /** Both ends included. */
  between(least, most) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  chance(probability) {
    return this.fraction() < probability;
  }

  /** `undefined` if there are no items. */
  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  /** One key of `{ key: weight }`. */
  weighted(weights) {
    return this.pick(Object.entries(weights).flatMap(([key, weight]) => Array(weight).fill(key)));
  }
}
