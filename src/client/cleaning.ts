import { expectBoolean, expectKey, expectOptions, expectTime } from '../common/expect.ts';
import { FINAL_STATUSES, isFinal, type Status } from '../common/types.ts';
import { listTasks } from '../queue/listing.ts';
import { type StatusRecord, statusRecordsOf } from '../queue/status-record.ts';
import { removeTasks } from '../recording/removal.ts';
import type { Client } from './client.ts';
import { expectStatuses } from './listing.ts';

export interface CleanOptions {
  name?: string;
  /** An unfinished status selects nothing. */
  status?: Status | readonly Status[];
  /** Only tasks that ended before this time. */
  before?: number | Date;
  /** Only says what would be removed. */
  dry?: boolean;
  /** Also removes a task whose handler fails or can't be loaded. What that handler stored is left behind. */
  force?: boolean;
}

const PAGE = 500;

/** Removes finished tasks with their logs and values, and yields their records a page at a time. */
export async function* cleanTasks(
  client: Client,
  options: CleanOptions,
  onLeftBehind: (message: string) => void = () => undefined,
): AsyncGenerator<StatusRecord[]> {
  expectOptions(options, ['name', 'status', 'before', 'dry', 'force']);
  const name = options.name === undefined ? undefined : expectKey(options.name, 'The option "name"');
  const statuses = expectStatuses(options.status ?? FINAL_STATUSES).filter(isFinal);
  const before = options.before === undefined ? Infinity : expectTime(options.before, 'The option "before"');
  const isDry = expectBoolean(options.dry ?? false, 'The option "dry"');
  const isForced = expectBoolean(options.force ?? false, 'The option "force"');

  // A task that can't be removed must not shield those on later pages.
  let failure: unknown;
  const remove = async (ids: string[]): Promise<string[]> =>
    removeTasks(await client.site(), ids, isForced ? onLeftBehind : undefined).catch((error) => {
      failure ??= error;
      return [];
    });

  for (const status of statuses) {
    for (let above: number | undefined = 0; above !== undefined; ) {
      const listing = { name, statuses: [status], above, limit: PAGE };
      const page: { records: StatusRecord[]; last?: number } = await client.read(function* (tx) {
        const tasks = yield* listTasks(tx, listing);
        const old = tasks.filter(({ completedAt = 0 }) => completedAt < before);
        return { records: yield* statusRecordsOf(tx, old), last: tasks[PAGE - 1]?.seq };
      });
      const ids = page.records.map(({ id }) => id);
      const removed = new Set(isDry || ids.length === 0 ? ids : await remove(ids));
      if (removed.size > 0) yield page.records.filter(({ id }) => removed.has(id));
      above = page.last;
    }
  }
  if (failure) throw failure;
}
