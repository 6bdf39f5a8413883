import type { Run } from '../../server/api/timeline.ts';

export interface Row {
  label: string;
  /** Runs that overlap go into different lanes, as far as there are lanes. */
  lanes: Run[][];
}

const MAX_ROWS = 8;
const MAX_LANES = 4;

/** A row for each group, or for each name outside any group. Those that ran longest ago share the last one. */
export function arrangeRuns(runs: Run[]): Row[] {
  const labelOf = (run: Run): string => run.group ?? run.name;
  const byRecency = [...new Set(runs.toSorted((a, b) => endOf(b) - endOf(a)).map(labelOf))];
  const own = byRecency.slice(0, byRecency.length > MAX_ROWS ? MAX_ROWS - 1 : MAX_ROWS).sort();
  const rows = own.map((label) => ({ label, lanes: intoLanes(runs.filter((run) => labelOf(run) === label)) }));
  const others = runs.filter((run) => !own.includes(labelOf(run)));
  if (others.length > 0) rows.push({ label: `${byRecency.length - own.length} more`, lanes: intoLanes(others) });
  return rows;
}

function intoLanes(runs: Run[]): Run[][] {
  const lanes: Run[][] = [];
  const freeAt: number[] = [];
  for (const run of runs) {
    let lane = freeAt.findIndex((time) => time <= run.startedAt);
    if (lane === -1) lane = lanes.length < MAX_LANES ? lanes.push([]) - 1 : freeAt.indexOf(Math.min(...freeAt));
    lanes[lane]?.push(run);
    freeAt[lane] = Math.max(freeAt[lane] ?? 0, endOf(run));
  }
  return lanes;
}

const endOf = (run: Run): number => run.endedAt ?? Number.MAX_SAFE_INTEGER;
