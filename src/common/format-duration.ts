const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

/** In its two largest units, as in `2h 5m`. */
export function formatDuration(ms: number): string {
  if (ms >= 1000 && ms < 10_000) return `${Math.floor(ms / 100) / 10}s`;
  const [first, second] = UNITS.filter(([, size]) => size <= ms);
  const rest = first && second ? ms % first[1] : 0;
  return second && rest >= second[1] ? `${formatRoughly(ms)} ${formatRoughly(rest)}` : formatRoughly(ms);
}

/** In its largest unit, as in `2h`. */
export function formatRoughly(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => size <= ms) ?? ['ms', 1];
  return `${Math.max(Math.floor(ms / size), 0)}${unit}`;
}
