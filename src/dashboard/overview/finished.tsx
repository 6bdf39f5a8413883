import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type uPlot from 'uplot';
import { formatDuration } from '../../common/format-duration.ts';
import { FINAL_STATUSES } from '../../common/types.ts';
import type { Finished } from '../../server/api/finished.ts';
import type { SpanName } from '../../server/api/spans.ts';
import { formatCount, formatMoment, formatTick } from '../format.ts';
import { usePoll } from '../poll.ts';
import { useStore } from '../store.ts';
import { theme } from '../theme.ts';
import { Card, Empty } from '../ui/parts.tsx';
import { createBars, stack } from './bars.ts';

export function FinishedCard({ span }: { span: SpanName }): JSX.Element {
  const { data } = usePoll<Finished>(`finished?span=${span}`);
  const [pointedAt, setPointedAt] = useState<number | null>(null);
  const { buckets = [], step = 0, countedSince } = data ?? {};
  const pointed = pointedAt === null ? undefined : buckets[pointedAt];
  const totals = FINAL_STATUSES.map(
    (outcome) => pointed?.[outcome] ?? buckets.reduce((sum, each) => sum + each[outcome], 0),
  );
  const isEmpty = !pointed && totals.every((total) => total === 0);

  const tools = data && (
    <>
      <span class="muted">{pointed ? formatTick(pointed.time, step * 40) : `per ${formatDuration(step)}`}</span>
      <ul class="legend">
        {FINAL_STATUSES.map((outcome, index) => (
          <li key={outcome} data-status={outcome}>
            <b>{formatCount(totals[index] as number)}</b> {outcome}
          </li>
        ))}
      </ul>
    </>
  );
  return (
    <Card title="Finished" tools={tools}>
      {data &&
        (isEmpty ? <Empty>No task finished in the last {span}.</Empty> : <Bars data={data} onPoint={setPointedAt} />)}
      {countedSince && <p class="note muted">Counts before {formatMoment(countedSince)} are incomplete.</p>}
    </Card>
  );
}

function Bars({ data, onPoint }: { data: Finished; onPoint(index: number | null): void }): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const colours = useStore(theme);

  useLayoutEffect(() => {
    const element = frame.current as HTMLDivElement;
    const bars = createBars(element, onPoint);
    const resizing = new ResizeObserver(() =>
      bars.setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    resizing.observe(element);
    plot.current = bars;
    return () => {
      resizing.disconnect();
      bars.destroy();
    };
  }, [colours, onPoint]);
  useLayoutEffect(() => plot.current?.setData(stack(data)), [colours, data]);

  return <div class="bars" ref={frame} role="img" aria-label="Bar chart of finished tasks over time" />;
}
