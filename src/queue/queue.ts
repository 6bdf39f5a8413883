import type { Host } from './contract.ts';
import type { Operation } from './transaction.ts';

/** Hints that let a queue be faster. It may ignore them. */
export interface ReadHints {
  /** The caller looks again and again, so a view that is a few milliseconds old will do. */
  mayLag?: boolean;
}

export interface WriteHints {
  /** The operation is a hand-over, and the next is likely to follow at once. */
  isRushing?: boolean;
}

/** The one authority on every task's state. It keeps its process alive only while a call is pending. */
export interface Queue {
  readonly host: Host;
  /** Runs an operation on one consistent view, and stores nothing. */
  read<T>(operation: Operation<T>, hints?: ReadHints): Promise<T>;
  /** Runs an operation atomically, as if no other ran beside it. If it throws, nothing is stored. */
  write<T>(operation: Operation<T>, hints?: WriteHints): Promise<T>;
  /** Calls the listener soon after any process writes, until the returned function is called. Callers poll too. */
  onChange(listener: () => void): () => void;
  /** Wakes the listeners on this host for news that is not in the queue, such as more of a log. */
  notify(): void;
  close(): Promise<void>;
}
