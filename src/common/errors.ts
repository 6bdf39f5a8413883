/** The caller passed something that cannot be used. Nothing was stored. */
export class InvalidInputError extends TypeError {
  override name = 'InvalidInputError';
  /** In a batch, which item is at fault. The `cause` is then that item's own error. */
  declare index?: number;
}

/** The error of one item, as the error of its list. */
export function atItem(error: InvalidInputError, index: number): InvalidInputError {
  return Object.assign(new InvalidInputError(`Item ${index}: ${error.message}`, { cause: error }), { index });
}

/** A store could not be reached, read or written. What it held is untouched. */
export class StorageError extends Error {
  override name = 'StorageError';
}

export class TaskNotFoundError extends Error {
  override name = 'TaskNotFoundError';
  readonly id: string;

  constructor(id: string) {
    super(`No task has the id ${JSON.stringify(id)}. It may have been cleaned, or belong to another home or queue.`);
    this.id = id;
  }
}

/** A wait has given up, because the task needs a manager and none can be started. The task is kept. */
export class NoManagerError extends Error {
  override name = 'NoManagerError';
}

const PERMANENT = Symbol.for('taskfork.permanent');

/** Thrown by a task's work to fail the task at once, whatever attempts it has left. */
export class PermanentError extends Error {
  override name = 'PermanentError';
  // The work may have imported another copy of this package than the worker's, where instanceof would say no.
  get [PERMANENT](): true {
    return true;
  }
}

export function isPermanent(error: unknown): boolean {
  return typeof error === 'object' && error !== null && PERMANENT in error;
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // When no address of a host name answers, Node throws an AggregateError that has no message of its own.
  const { message, errors } = error as AggregateError;
  return message === '' && Array.isArray(errors) ? errors.map(messageOf).join('; ') : message;
}

/** The code of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Runs a file operation, and gives `undefined` if the file is not there. */
export function unlessMissing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}
