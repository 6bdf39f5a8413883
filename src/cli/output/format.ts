// Numbers and times as people read them. Intl would cost more to start than a whole command takes.
import { formatRoughly } from '../../common/format-duration.ts';

const twoDigits = (value: number): string => String(value).padStart(2, '0');

/** As in `5m ago` or `in 2h`. */
export function formatRelative(time: number, now = Date.now()): string {
  const distance = Math.abs(now - time);
  if (distance < 1000) return 'now';
  const amount = formatRoughly(distance);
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
