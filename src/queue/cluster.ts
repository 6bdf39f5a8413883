import type { Bell } from '../home/bell.ts';
import type { ChunkedLog } from '../mongo/chunked-log.ts';

/** When each process last showed that it lives and can reach the database, by the database's clock. */
export interface Leases {
  /** Returns the time of the renewal. */
  renew(name: string): Promise<number>;
  /** Without those that have never been renewed. */
  renewals(names: string[]): Promise<Map<string, number>>;
}

/** What hosts that share a queue need beside it. */
export interface Cluster {
  readonly leases: Leases;
  /** Wakes this host's workers. The manager rings it, so that they need not each ask the server after every change. */
  readonly workersBell: Bell;
  /** The queue's time. It may be a little behind, and is never ahead. */
  now(): number;
  /** The default handler's log. */
  logOf(id: string): ChunkedLog;
}
