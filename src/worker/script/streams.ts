import type { Untyped } from '../../common/types.ts';

/** Watches `process.stdout` and `process.stderr`, from when work first asks for them: making them takes time. */
export class Streams {
  /** Work has ended one or left it corked, so it can't be trusted with another task's output. */
  areSpoiled = false;

  readonly #inUse = new Set<NodeJS.WriteStream>();

  constructor() {
    for (const name of ['stdout', 'stderr']) {
      const { get }: Untyped = Object.getOwnPropertyDescriptor(process, name);
      if (get) Object.defineProperty(process, name, { get: () => this.#watch(get.call(process)) });
    }
  }

  /** Writes out what is corked. */
  flush(): void {
    for (const stream of this.#inUse) {
      if (stream.writableCorked > 0) this.areSpoiled = true;
      for (let corks = stream.writableCorked; corks > 0; corks--) stream.uncork();
    }
  }

  #watch(stream: NodeJS.WriteStream): NodeJS.WriteStream {
    if (this.#inUse.has(stream)) return stream;
    this.#inUse.add(stream);
    // Node resets the state of these two once they have ended, so only the event tells.
    return stream.once('finish', () => {
      this.areSpoiled = true;
    });
  }
}
