import uPlot from 'uplot';
import { FINAL_STATUSES } from '../../common/types.ts';
import type { Finished } from '../../server/api/finished.ts';
import { formatCompact, formatTick } from '../format.ts';

/** From the bottom of a bar up. */

const WHOLE_STEPS = Array.from({ length: 11 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat();

/** uPlot draws every bar from zero, so the tallest goes first and each lower one covers its foot. */
export function stack({ buckets, step }: Finished): uPlot.AlignedData {
  const heights = FINAL_STATUSES.map((_, top) =>
    buckets.map((bucket) => {
      const height = FINAL_STATUSES.slice(0, top + 1).reduce((sum, outcome) => sum + bucket[outcome], 0);
      return bucket[FINAL_STATUSES[top] as (typeof FINAL_STATUSES)[number]] === 0 ? null : height;
    }),
  );
  return [buckets.map(({ time }) => time + step / 2), ...heights.reverse()];
}

export function createBars(frame: HTMLElement, onPoint: (index: number | null) => void): uPlot {
  const styles = getComputedStyle(frame);
  const colour = (name: string): string => styles.getPropertyValue(`--${name}`);
  const axis = { stroke: colour('muted'), font: `11px ${styles.fontFamily}`, ticks: { show: false } };
  const paths = uPlot.paths.bars?.({ size: [0.72, 24], radius: 0.22 });

  const options: uPlot.Options = {
    width: frame.clientWidth,
    height: frame.clientHeight,
    ms: 1,
    padding: [8, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? null)] },
    scales: {
      x: { range: (_plot, min, max) => [min - (max - min) / 100, max + (max - min) / 100] },
      y: { range: (_plot, _min, max) => [0, Math.max(max * 1.05, 4)] },
    },
    axes: [
      { ...axis, size: 26, space: 80, grid: { show: false }, values: timeLabels },
      {
        ...axis,
        size: 42,
        space: 36,
        incrs: WHOLE_STEPS,
        grid: { stroke: colour('line'), width: 1 },
        values: (_plot, counts) => counts.map(formatCompact),
      },
    ],
    series: [
      {},
      ...FINAL_STATUSES.toReversed().map((name) => ({ paths, fill: colour(name), width: 0, points: { show: false } })),
    ],
  };
  return new uPlot(options, [[], [], [], []], frame);
}

function timeLabels({ scales }: uPlot, times: number[]): string[] {
  const isInMinutes = times.every((time) => time % 60_000 === 0);
  const length = isInMinutes ? (scales.x?.max ?? 0) - (scales.x?.min ?? 0) : 0;
  return times.map((time) => formatTick(time, length));
}
