import type { Steps } from '../queue/contract.ts';
import type { Counts, Group } from '../queue/records.ts';
import type { Transaction } from '../queue/transaction.ts';
import { slotsOfHost } from '../queue/transitions/slots.ts';
import type { Client } from './client.ts';

/** The totals count from the queue's beginning, and cleaning does not lower them. */
export interface Metrics {
  totalTasks: number;
  completedTasks: number;
  failedTasks: number;
  /** Tasks that were retried at least once. */
  retriedTasks: number;
  cancelledTasks: number;
  /** Of the completed tasks. */
  averageExecutionTime: number;
  /** How many stored tasks have each status. */
  current: Counts;
  /** The manager's slots. */
  concurrency: number;
  paused: boolean;
}

export interface GroupSummary {
  name: string;
  /** `null` if it shares the manager's slots. */
  concurrency: number | null;
  paused: boolean;
  current: Counts;
}

// biome-ignore lint/correctness/useYield: all is in the summary, which every transaction starts with.
export function* readMetrics(tx: Transaction): Steps<Metrics> {
  const { lastSeq, totals, current, paused = false } = tx.summary;
  return {
    totalTasks: lastSeq,
    completedTasks: totals.completed,
    failedTasks: totals.failed,
    retriedTasks: totals.retried,
    cancelledTasks: totals.cancelled,
    averageExecutionTime: totals.completed === 0 ? 0 : totals.executionTime / totals.completed,
    current,
    concurrency: slotsOfHost(tx),
    paused,
  };
}

/** By name. Each `Task.group()` can make a new one, so there may be any number: `page` takes some. */
export async function listGroups(client: Client, page?: { after?: string; limit: number }): Promise<GroupSummary[]> {
  return (await client.read((tx) => tx.scan('group', page))).map(([, group]) => summarizeGroup(group));
}

export function summarizeGroup({ name, concurrency, paused = false, current }: Group): GroupSummary {
  return { name, concurrency: concurrency ?? null, paused, current };
}
