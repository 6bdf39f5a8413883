const SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT', 'SIGUSR2'] as const;

/**
 * The source of `handler.signal`. It is made only once the work asks for the signal, so work that never looks dies at
 * once on a cancel, and does not sit out the grace.
 */
export class StopSignal {
  readonly #reasonToStop: () => Promise<string | undefined>;
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;

  /** `reasonToStop` asks the queue. */
  constructor(reasonToStop: () => Promise<string | undefined>) {
    this.#reasonToStop = reasonToStop;
    for (const name of SIGNALS) process.on(name, this.#onSignal);
  }

  dispose(): void {
    for (const name of SIGNALS) process.off(name, this.#onSignal);
  }

  readonly #onSignal = async (name: NodeJS.Signals): Promise<void> => {
    const workListensToo = process.listenerCount(name) > 1;
    const reason = await this.#reasonToStop();
    if (reason !== undefined) return this.#controller.abort(new DOMException(reason, 'AbortError'));
    if (workListensToo) return;
    // Someone else's kill does what it would have done without us.
    this.dispose();
    process.kill(process.pid, name);
  };
}
