import { describeError, type ErrorRecord, errorRecord } from '../common/error-record.ts';
import { isPermanent } from '../common/errors.ts';
import { encodeJson } from '../common/json.ts';

/** How an attempt ended. It failed if there is an error. */
export interface Outcome {
  /** JSON. */
  result?: string;
  error?: ErrorRecord;
  permanent?: boolean;
  exitCode?: number;
  signal?: string;
  warning?: string;
}

export function failure(thrown: unknown): Outcome {
  return { error: describeError(thrown), permanent: isPermanent(thrown) };
}

/** The outcome of a process that ended by itself or by a signal. `subject` starts the message. */
export function exitOutcome(subject: string, exitCode: number | undefined, signal: string | undefined): Outcome {
  if (signal) return { signal, error: errorRecord('SignalError', `${subject} was killed by ${signal}.`) };
  if (exitCode === 0) return { exitCode };
  return { exitCode, error: errorRecord('ExitError', `${subject} exited with code ${exitCode}.`) };
}

/** Gathers what JavaScript work says about its own end. The first failure stands, and otherwise the first result. */
export class Verdict {
  /** Whether `complete()` or a failure has spoken, so that nothing more needs waiting for. */
  isSettled = false;
  #failure: Outcome | undefined;
  #completedWith: string | undefined;
  #returned: string | undefined;

  complete(result: unknown): void {
    if (result !== undefined) this.#completedWith ??= encodeJson(result, 'The result');
    this.isSettled = true;
  }

  fail(reason: unknown): void {
    this.#failure ??= failure(reason);
    this.isSettled = true;
  }

  returned(value: unknown): void {
    if (value !== undefined && this.#completedWith === undefined) this.#returned = encodeJson(value, 'The result');
  }

  get outcome(): Outcome {
    return this.#failure ?? { result: this.#completedWith ?? this.#returned };
  }
}
