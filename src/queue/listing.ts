import { STATUSES, type Status } from '../common/types.ts';
import type { Steps, TaskFilter } from './contract.ts';
import type { RunningTask, StoredTask } from './task.ts';
import type { Transaction } from './transaction.ts';

export interface Listing extends Omit<TaskFilter, 'status'> {
  statuses?: readonly Status[];
  above?: number;
  below?: number;
  newestFirst?: boolean;
  limit: number;
}

/** Tasks in order of submission, with any of the statuses. */
export function* listTasks(tx: Transaction, listing: Listing): Steps<StoredTask[]> {
  const { statuses, above = 0, below = Number.MAX_SAFE_INTEGER, newestFirst = false, limit, ...filter } = listing;
  // A group's tasks are indexed by status.
  const wanted = statuses ?? (filter.group === undefined ? [undefined] : STATUSES);
  let tasks: StoredTask[] = [];
  for (const status of wanted) {
    if (status && tx.summary.current[status] === 0) continue;
    tasks = tasks.concat(
      yield* tx.find({ by: 'seq', filter: { ...filter, status }, above, below, newestFirst, limit }),
    );
  }
  return tasks.sort((a, b) => (newestFirst ? b.seq - a.seq : a.seq - b.seq)).slice(0, limit);
}

export function* findAll(tx: Transaction, { status, ...filter }: TaskFilter & { status: Status }): Steps<StoredTask[]> {
  return yield* listTasks(tx, { ...filter, statuses: [status], limit: Number.MAX_SAFE_INTEGER });
}

export function* runningOnThisHost(tx: Transaction): Steps<RunningTask[]> {
  const running = (yield* findAll(tx, { status: 'processing' })) as RunningTask[];
  return running.filter(({ claim }) => claim.host === tx.host.id);
}
