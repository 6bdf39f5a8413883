import { formatDuration, formatRoughly } from '../common/format-duration.ts';
import type { StatusRecord } from '../queue/status-record.ts';
import { workLine } from '../queue/work-line.ts';

const DAY = 86_400_000;

const whole = new Intl.NumberFormat();
const compact = new Intl.NumberFormat(undefined, { notation: 'compact' });

export const formatCount = (count: number): string => whole.format(count);
export const formatCompact = (count: number): string => compact.format(count);
export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

export function formatRelative(time: number): string {
  const ahead = time - Date.now();
  if (Math.abs(ahead) < 1000) return 'now';
  if (ahead < 0) return `${formatRoughly(-ahead)} ago`;
  return `in ${ahead < 60_000 ? formatRoughly(ahead) : formatDuration(ahead)}`;
}

/** How long the task ran, or has been running. Empty while it waits. */
export function formatRunTime({ status, startedAt, executionTime }: StatusRecord): string {
  if (status === 'processing') return formatDuration(Date.now() - (startedAt as number));
  return executionTime === null ? '' : formatDuration(executionTime);
}

function timeFormat(options: Intl.DateTimeFormatOptions): (time: number) => string {
  return new Intl.DateTimeFormat(undefined, { hourCycle: 'h23', ...options }).format;
}

export const formatMoment = timeFormat({ dateStyle: 'medium', timeStyle: 'medium' });
export const formatSecond = timeFormat({ timeStyle: 'medium' });
const formatMinute = timeFormat({ timeStyle: 'short' });
const formatDay = timeFormat({ weekday: 'short', hour: '2-digit', minute: '2-digit' });

/** A time, as exact as an axis of that length needs it. */
export function formatTick(time: number, lengthMs: number): string {
  if (lengthMs > 1.5 * DAY) return formatDay(time);
  return lengthMs > 240_000 ? formatMinute(time) : formatSecond(time);
}

/** In a line. Files in the task's folder go without it. */
export function formatWork({ work, cwd }: StatusRecord): string {
  return workLine(work, (file) => (file.startsWith(`${cwd}/`) ? file.slice(cwd.length + 1) : file));
}

/** A browser takes seconds to lay out megabytes of text. */
export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
