import { STATUSES, type Status } from '../common/types.ts';
import type { Steps, TaskFilter } from './contract.ts';
import type { RunningTask, StoredTask } from './task.ts';
import type { Transaction } from './transaction.ts';

const NO_BOUND = Number.MAX_SAFE_INTEGER;

export interface Listing extends Omit<TaskFilter, 'status'> {
  statuses?: readonly Status[];
  above?: number;
  below?: number;
  newestFirst?: boolean;
  /** All of them unless given. */
  limit?: number;
}

/** Tasks in order of submission, with any of the statuses. */
export function* listTasks(tx: Transaction, listing: Listing): Steps<StoredTask[]> {
  const { statuses, above = 0, below = NO_BOUND, newestFirst = false, limit = NO_BOUND, ...filter } = listing;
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
  return yield* listTasks(tx, { ...filter, statuses: [status] });
}

export function* runningOnThisHost(tx: Transaction): Steps<RunningTask[]> {
  const running = (yield* findAll(tx, { status: 'processing' })) as RunningTask[];
  return running.filter(({ claim }) => claim.host === tx.host.id);
}

/** Without those that have been cleaned. */
export function* storedTasks(tx: Transaction, ids: readonly string[]): Steps<StoredTask[]> {
  return (yield* tx.tasks(ids)).filter((task) => task !== undefined);
}
