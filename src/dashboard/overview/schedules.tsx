import type { JSX } from 'preact';
import type { ScheduleSummary } from '../../schedule/overview.ts';
import { usePoll } from '../poll.ts';
import { linkTo } from '../route.ts';
import { Icon } from '../ui/icon.tsx';
import { Pager, usePages } from '../ui/pages.tsx';
import { Card, Empty, Problem, Time } from '../ui/parts.tsx';

const PAGE = 8;

export function Schedules(): JSX.Element {
  const pages = usePages();
  const { data } = usePoll<ScheduleSummary[]>('schedules', 3000);
  const start = Number(pages.cursor ?? 0);
  const soonestFirst =
    data?.toSorted((a, b) => (a.nextRun ?? Number.MAX_VALUE) - (b.nextRun ?? Number.MAX_VALUE)) ?? [];
  return (
    <Card title="Schedules">
      {data?.length === 0 && (
        <Empty>
          Schedules show up here after
          <code>taskfork schedule start</code>
        </Empty>
      )}
      <ul class="entries">
        {soonestFirst.slice(start, start + PAGE).map((schedule) => (
          <Schedule key={JSON.stringify([schedule.file, schedule.identifier])} schedule={schedule} />
        ))}
      </ul>
      <Pager pages={pages} next={soonestFirst[start + PAGE] && String(start + PAGE)} />
    </Card>
  );
}

function Schedule({ schedule }: { schedule: ScheduleSummary }): JSX.Element {
  const { identifier, label, cronExpression, timezone, handler, previousRun, nextRun, started, problem } = schedule;
  return (
    <li>
      <div class="entry-head">
        <a class="one-line" href={linkTo({ name: identifier })} title={handler}>
          {label ?? identifier}
        </a>
        {!started && <span class="tag">not started</span>}
        <span class="aside">{nextRun === null ? 'no next run' : <Time time={nextRun} />}</span>
      </div>
      <small class="entry-head muted">
        <code class="one-line" title={timezone}>
          {cronExpression ?? 'once'}
        </code>
        {previousRun && (
          <a class="aside last-run" href={linkTo({ task: previousRun.id })} data-status={previousRun.status}>
            <Icon name={previousRun.status} />
            {previousRun.status} <Time time={previousRun.startedAt ?? previousRun.runAt} />
          </a>
        )}
      </small>
      <Problem message={problem ?? undefined} />
    </li>
  );
}
