// Numbers and times as people read them. Intl would cost more to start than a whole command takes.

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

const twoDigits = (value: number): string => String(value).padStart(2, '0');

/** The two largest units, as in `2h 5m`. */
export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(Math.floor(ms), 0)}ms`;
  if (ms < 10_000) return `${Math.floor(ms / 100) / 10}s`;
  const largest = UNITS.findIndex(([, size]) => ms >= size);
  return UNITS.map(([unit, size], index) => `${Math.floor((ms % (UNITS[index - 1]?.[1] ?? Infinity)) / size)}${unit}`)
    .slice(largest, largest + 2)
    .filter((part) => !part.startsWith('0'))
    .join(' ');
}

/** As in `5m ago` or `in 2h`. */
export function formatRelative(time: number, now = Date.now()): string {
  const distance = Math.abs(now - time);
  const [unit, size] = UNITS.find(([, size]) => distance >= size) ?? [];
  if (!size) return 'now';
  const amount = `${Math.floor(distance / size)}${unit}`;
  return time < now ? `${amount} ago` : `in ${amount}`;
}

/** Local time, as in `2030-05-17 14:03:09`. */
export function formatTime(time: number): string {
  const date = new Date(time);
  const day = [date.getFullYear(), date.getMonth() + 1, date.getDate()].map(twoDigits).join('-');
  return `${day} ${[date.getHours(), date.getMinutes(), date.getSeconds()].map(twoDigits).join(':')}`;
}

export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** As in `1 task` or `1,200 tasks`. */
export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** As in `███░░░░░░░  30%`. It is full only at 100. */
export function formatBar(percent: number, width = 10): string {
  const filled = Math.floor((percent * width) / 100);
  return `${'█'.repeat(filled)}${'░'.repeat(width - filled)} ${String(Math.floor(percent)).padStart(3)}%`;
}
