import type { Awaitable } from '../common/types.ts';

/** What a handler can do only inside its running task. */
export interface AttemptLink {
  readonly signal: AbortSignal;
  complete(result: unknown): void;
  fail(reason: unknown): void;
  /** Absent where progress is a value like any other. */
  setPercent?(percent: number): Promise<void>;
}

/** What a handler can do only when it came from the queue. */
interface QueueLink {
  /** Whether the task is final. Throws if it has been cleaned. */
  hasEnded(): Awaitable<boolean>;
  /** Throws if the task has been cleaned, or is being cleaned. */
  expectTask?(): Promise<void>;
  /** Calls the listener when the task may have changed, until the returned function is called. */
  onChange(listener: () => void): () => void;
  /** Puts progress into the status record. Absent where the handler's values are in the queue already. */
  setPercent?(percent: number): Promise<void>;
}

/** taskfork's own state in a handler. It sits under a symbol, out of the way of a subclass's fields. */
export interface Binding {
  /** What the constructor passed to `super`. Other processes rebuild the handler from it. */
  readonly options: object;
  taskId?: string;
  /** The task's revision when the runner last copied its status through this handler. */
  revision?: number;
  attempt?: AttemptLink;
  queue?: QueueLink;
}

// A registered symbol, because a handler class may extend Handler from another copy of this package.
export const BINDING: unique symbol = Symbol.for('taskfork.binding');
