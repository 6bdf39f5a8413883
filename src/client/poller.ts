import { Alarm, sleep } from '../common/alarm.ts';
import { steadyNow } from '../common/clock.ts';
import { NoManagerError, TaskNotFoundError } from '../common/errors.ts';
import type { Steps } from '../queue/contract.ts';
import type { Site } from '../queue/open.ts';
import type { ReadHints } from '../queue/queue.ts';
import type { Operation, Transaction } from '../queue/transaction.ts';

const POLL_MS = 250;

interface Reader {
  site(): Promise<Site>;
  read<T>(operation: Operation<T>, hints: ReadHints): Promise<T>;
}

interface Wait {
  check: Operation<unknown>;
  deadline: number;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

/** Serves all of a process's waits from one loop and one transaction, so that a thousand of them stay cheap. */
export class Poller {
  readonly #reader: Reader;
  readonly #waits = new Set<Wait>();
  readonly #alarm = new Alarm();
  #isRunning = false;

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  /** Runs `check` now and after each change, until it gives an answer. After `timeoutMs` the answer is `undefined`. */
  until<T>(check: Operation<T | undefined>, timeoutMs = Infinity): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      this.#waits.add({ check, deadline: steadyNow() + timeoutMs, resolve: resolve as Wait['resolve'], reject });
      this.#alarm.ring();
      if (!this.#isRunning) this.#run();
    });
  }

  /** Runs the checks again, for a change that the queue knows nothing of. */
  readonly wake = this.#alarm.ring;

  async #run(): Promise<void> {
    this.#isRunning = true;
    let stopListening: (() => void) | undefined;
    try {
      for (await this.#alarm.sleep(0); this.#waits.size > 0; ) {
        const startedAt = steadyNow();
        const nextDeadline = await this.#checkAll();
        if (this.#waits.size === 0) break;
        // Listening starts only when something has to wait, and what came before it is caught by one more check.
        if (!stopListening) {
          stopListening = (await this.#reader.site()).queue.onChange(this.#alarm.ring);
          continue;
        }
        const tookMs = steadyNow() - startedAt;
        // However many wait and however busy the queue is, waiting leaves most of the core to others.
        if (tookMs > 1) await sleep(Math.min(3 * tookMs, POLL_MS));
        await this.#alarm.sleep(Math.min(POLL_MS, nextDeadline - steadyNow()));
      }
    } catch (error) {
      for (const wait of this.#waits) wait.reject(error);
      this.#waits.clear();
    } finally {
      this.#isRunning = false;
      stopListening?.();
    }
  }

  async #checkAll(): Promise<number> {
    const waits = [...this.#waits];
    const now = steadyNow();
    const mayLag = waits.every(({ deadline }) => deadline > now);
    const answers = await this.#reader.read((tx) => checkEach(tx, waits), { mayLag });
    let nextDeadline = Infinity;
    for (const [index, wait] of waits.entries()) {
      const answer = answers[index];
      if (answer === undefined && wait.deadline > now) {
        nextDeadline = Math.min(nextDeadline, wait.deadline);
        continue;
      }
      this.#waits.delete(wait);
      if (concernsOneWait(answer)) wait.reject(answer);
      else wait.resolve(answer);
    }
    return nextDeadline;
  }
}

function* checkEach(tx: Transaction, waits: Wait[]): Steps<unknown[]> {
  const answers: unknown[] = [];
  for (const { check } of waits) {
    try {
      answers.push(yield* check(tx));
    } catch (error) {
      if (!concernsOneWait(error)) throw error;
      answers.push(error);
    }
  }
  return answers;
}

function concernsOneWait(error: unknown): boolean {
  return error instanceof TaskNotFoundError || error instanceof NoManagerError;
}
