// Parts of a status record in words. The text is raw: it has yet to be escaped.
import { relative } from 'node:path';
import { maskPasswords } from '../../common/mask.ts';
import type { StatusRecord, WorkSummary } from '../../queue/status-record.ts';
import { workLine } from '../../queue/work-line.ts';

export function formatWork(work: WorkSummary): string {
  return workLine(work, shortPath);
}

function shortPath(path: string): string {
  const fromHere = relative('.', path);
  return fromHere.startsWith('..') ? path : `./${fromHere}`;
}

/** How a message names a task. */
export function labelOf({ id, name }: Pick<StatusRecord, 'id' | 'name'>): string {
  return `${id} (${maskPasswords(name)})`;
}

export function firstLine(text: string): string {
  return text.trim().split('\n', 1)[0] as string;
}
