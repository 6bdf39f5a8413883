import type { JSX } from 'preact';
import type { GroupSummary } from '../../client/metrics.ts';
import type { Status } from '../../common/types.ts';
import { formatCount, plural } from '../format.ts';
import { usePoll } from '../poll.ts';
import { linkTo, queryOf } from '../route.ts';
import { Pager, usePages } from '../ui/pages.tsx';
import { Card, Empty } from '../ui/parts.tsx';

const PAGE = 8;
const BAR_ORDER: Status[] = ['completed', 'failed', 'cancelled', 'processing', 'retrying', 'pending'];

export function Groups(): JSX.Element {
  const pages = usePages();
  const { data: found } = usePoll<GroupSummary[]>(`groups?${queryOf({ after: pages.cursor, limit: PAGE + 1 })}`);
  const groups = found?.slice(0, PAGE) ?? [];
  return (
    <Card title="Groups">
      {found?.length === 0 && <Empty>Tasks with a group are summed up here.</Empty>}
      <ul class="entries">
        {groups.map((group) => (
          <Group key={group.name} group={group} />
        ))}
      </ul>
      <Pager pages={pages} next={found?.[PAGE] && groups.at(-1)?.name} />
    </Card>
  );
}

function Group({ group: { name, concurrency, paused, current } }: { group: GroupSummary }): JSX.Element {
  const present = BAR_ORDER.filter((status) => current[status] > 0);
  const counts = present.map((status) => `${formatCount(current[status])}\u00a0${status}`);
  const slots = concurrency === null ? 'shared slots' : `${current.processing} of ${plural(concurrency, 'slot')}`;
  return (
    <li>
      <div class="entry-head">
        <a class="one-line" href={linkTo({ group: name })}>
          {name}
        </a>
        {paused && <span class="tag">paused</span>}
        <span class="aside">{slots}</span>
      </div>
      <div class="meter">
        {present.map((status) => (
          <span key={status} data-status={status} style={{ flexGrow: current[status] }} />
        ))}
      </div>
      <small class="muted">{counts.join(' · ') || 'no tasks'}</small>
    </li>
  );
}
