import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatDuration } from '../../common/format-duration.ts';
import type { SpanName } from '../../server/api/spans.ts';
import type { Run, Timeline } from '../../server/api/timeline.ts';
import { formatSecond, formatTick, plural } from '../format.ts';
import { usePoll } from '../poll.ts';
import { linkTo } from '../route.ts';
import { Card, Empty } from '../ui/parts.tsx';
import { arrangeRuns } from './rows.ts';

const TICKS = [0, 0.25, 0.5, 0.75];
const SHORTEST_MS = 100;

export function TimelineCard({ span }: { span: SpanName }): JSX.Element {
  const { data } = usePoll<Timeline>(`timeline?span=${span}`, 2000);
  const count = data?.runs.length ?? 0;
  const summary = `${data?.isCut ? 'latest ' : ''}${plural(count, 'run')}`;
  return (
    <Card title="Timeline" tools={count > 0 && <span class="muted">{summary}</span>}>
      {data && (count > 0 ? <Rows timeline={data} /> : <Empty>Nothing ran in the last {span}.</Empty>)}
    </Card>
  );
}

function Rows({ timeline }: { timeline: Timeline }): JSX.Element {
  const { to, runs } = timeline;
  // A young queue fills the width, and is not a sliver at the right.
  const from = Math.min(Math.max(timeline.from, runs[0]?.startedAt ?? 0), to - SHORTEST_MS);
  const rows = useMemo(() => arrangeRuns(runs), [runs]);
  return (
    <div class="timeline">
      {rows.map(({ label, lanes }) => (
        <div key={label} class="timeline-row">
          <span class="one-line" title={label}>
            {label}
          </span>
          <div class="lanes">
            {lanes.map((lane, index) => (
              <div key={index}>{lane.map((run) => bar(run, from, to))}</div>
            ))}
          </div>
        </div>
      ))}
      <div class="timeline-axis muted">
        {TICKS.map((part) => (
          <span key={part}>{tickLabel(from + part * (to - from), from, to)}</span>
        ))}
        <span>now</span>
      </div>
    </div>
  );
}

// A busy queue's timeline can be shorter than a clock's seconds tell apart.
function tickLabel(time: number, from: number, to: number): string {
  return to - from < 10_000 ? `−${formatDuration(to - time)}` : formatTick(time, to - from);
}

// Out of the tab order, since there can be hundreds and the table leads to the same tasks.
function bar({ id, name, status, startedAt, endedAt }: Run, from: number, to: number): JSX.Element {
  const end = endedAt ?? to;
  const percentOf = (ms: number): string => `${(100 * ms) / (to - from)}%`;
  return (
    <a
      key={`${id} ${startedAt}`}
      href={linkTo({ task: id })}
      tabIndex={-1}
      data-status={status}
      title={`${name}\n${status}, ${formatDuration(end - startedAt)} from ${formatSecond(startedAt)}`}
      style={{ right: percentOf(to - end), width: percentOf(end - Math.max(startedAt, from)) }}
    >
      <span class="unseen">{name}</span>
    </a>
  );
}
