import type { Client } from '../../client/client.ts';
import { maskPasswords } from '../../common/mask.ts';
import { isFinal, STATUSES, type Status } from '../../common/types.ts';
import { listTasks } from '../../queue/listing.ts';
import type { StoredTask } from '../../queue/task.ts';
import { statusOfAttempt } from './attempt-status.ts';
import { SPANS, type SpanName } from './spans.ts';

/** One attempt of a task. */
export interface Run {
  id: string;
  name: string;
  group: string | null;
  status: Status;
  startedAt: number;
  endedAt: number | null;
}

export interface Timeline {
  from: number;
  to: number;
  /** More ran than can be listed, so `from` is later than the start of the span. */
  isCut: boolean;
  /** By their start. */
  runs: Run[];
}

const TASKS_PER_STATUS = 400;
const MAX_RUNS = 1000;

/** What ran when, among the newest tasks of each status. */
export function readTimeline(client: Client, span: SpanName): Promise<Timeline> {
  const { step, steps } = SPANS[span];
  return client.read(function* (tx) {
    const start = tx.now - step * steps;
    let from = start;
    const runs: Run[] = [];
    for (const status of STATUSES) {
      const tasks = yield* listTasks(tx, { statuses: [status], newestFirst: true, limit: TASKS_PER_STATUS });
      const hasOlder = isFinal(status) && tx.summary.current[status] > tasks.length;
      const starts = tasks.flatMap(({ latest }) => latest?.startedAt ?? []);
      if (hasOlder && starts.length > 0) from = Math.max(from, Math.min(...starts));
      runs.push(...tasks.flatMap(runsOf));
    }
    const endOf = ({ endedAt }: Run): number => endedAt ?? tx.now;
    const latestFirst = runs.filter((run) => endOf(run) >= from).sort((a, b) => endOf(b) - endOf(a));
    const firstLeftOut = latestFirst[MAX_RUNS];
    if (firstLeftOut) from = endOf(firstLeftOut);
    const shown = latestFirst.slice(0, MAX_RUNS).sort((a, b) => a.startedAt - b.startedAt);
    return { from, to: tx.now, isCut: from > start, runs: shown };
  });
}

function runsOf({ id, name, group, earlier = [], latest }: StoredTask): Run[] {
  return (latest ? [...earlier, latest] : []).map((attempt) => ({
    id,
    name: maskPasswords(name),
    group: group ?? null,
    status: statusOfAttempt(attempt),
    startedAt: attempt.startedAt,
    endedAt: attempt.endedAt ?? null,
  }));
}
