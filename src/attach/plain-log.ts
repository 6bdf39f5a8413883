const FAR_PAST_THE_END = 2 ** 40;

/** A range of bytes from a `readLog` that gives a plain string or Buffer, however little it heeds its arguments. */
export class PlainLog {
  readonly #readLog: (offset: number, maxBytes: number) => unknown;
  #ignoresOffset: boolean | undefined;
  /** An answer that ran past `maxBytes`. Asking for the rest anew at each step would take quadratic time. */
  #surplus: { offset: number; bytes: Buffer } | undefined;

  constructor(readLog: (offset: number, maxBytes: number) => unknown) {
    this.#readLog = readLog;
  }

  async read(offset: number, maxBytes: number): Promise<Buffer> {
    const surplus = this.#surplus;
    if (surplus && offset > surplus.offset && offset + maxBytes <= surplus.offset + surplus.bytes.length) {
      return surplus.bytes.subarray(offset - surplus.offset);
    }
    let bytes = await this.#ask(offset, maxBytes);
    if (offset > 0 && bytes.length > 0 && (await this.#givesWholeLog())) bytes = bytes.subarray(offset);
    this.#surplus = bytes.length > maxBytes ? { offset, bytes } : undefined;
    return bytes;
  }

  /** One that does would make `tail` repeat the log for ever. It gives itself away by answering past any end. */
  async #givesWholeLog(): Promise<boolean> {
    this.#ignoresOffset ??= await this.#ask(FAR_PAST_THE_END, 1).then(
      ({ length }) => length > 0,
      () => false,
    );
    return this.#ignoresOffset;
  }

  async #ask(offset: number, maxBytes: number): Promise<Buffer> {
    return Buffer.from(((await this.#readLog(offset, maxBytes)) as string | undefined) ?? '');
  }
}
