const SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT', 'SIGUSR2'] as const;

/**
 * The source of `handler.signal`. It listens only once the work has asked for the signal, so work that never looks
 * dies at once on a cancel, and does not sit out the grace.
 */
export class StopSignal {
  readonly #reasonToStop: () => Promise<string | undefined>;
  #controller: AbortController | undefined;

  /** `reasonToStop` asks the queue. */
  constructor(reasonToStop: () => Promise<string | undefined>) {
    this.#reasonToStop = reasonToStop;
  }

  get signal(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      for (const name of SIGNALS) process.on(name, this.#onSignal);
    }
    return this.#controller.signal;
  }

  dispose(): void {
    if (this.#controller) for (const name of SIGNALS) process.off(name, this.#onSignal);
  }

  readonly #onSignal = async (name: NodeJS.Signals): Promise<void> => {
    const workListensToo = process.listenerCount(name) > 1;
    const reason = await this.#reasonToStop();
    if (reason !== undefined) return this.#controller?.abort(new DOMException(reason, 'AbortError'));
    if (workListensToo) return;
    // Someone else's kill does what it would have done without us.
    this.dispose();
    process.kill(process.pid, name);
  };
}
