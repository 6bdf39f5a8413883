import type { Host } from './contract.ts';
import type { Operation } from './transaction.ts';
import type { HandedOver, HandOver } from './transitions/hand-over.ts';

/** Hints that let a queue be faster. It may ignore them. */
export interface ReadHints {
  /** The caller looks again and again, so a view that is a few milliseconds old will do. */
  mayLag?: boolean;
}

export interface WriteHints {
  /** The operation only adds tasks that depend on no others, and this is the highest of their priorities. */
  joinsBackAt?: number;
}

/** The one authority on every task's state. It keeps its process alive only while a call is pending. */
export interface Queue {
  readonly host: Host;
  /** Runs an operation on one consistent view, and stores nothing. */
  read<T>(operation: Operation<T>, hints?: ReadHints): Promise<T>;
  /** Runs an operation atomically, as if no other ran beside it. If it throws, nothing is stored. */
  write<T>(operation: Operation<T>, hints?: WriteHints): Promise<T>;
  /** The same as writing the `handOver` transition. It comes in floods, so a queue may have a faster way. */
  handOver(request: HandOver): Promise<HandedOver>;
  /** Calls the listener soon after any process writes, until the returned function is called. Callers poll too. */
  onChange(listener: () => void): () => void;
  /** Wakes the listeners on this host for news that is not in the queue, such as more of a log. */
  notify(): void;
  close(): Promise<void>;
}
