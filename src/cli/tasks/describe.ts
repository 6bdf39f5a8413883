// Parts of a status record in words. The text is raw: it has yet to be escaped.
import { relative } from 'node:path';
import { maskPasswords } from '../../common/mask.ts';
import type { StatusRecord, WorkSummary } from '../../queue/status-record.ts';
import { quoteForShell } from '../output/text.ts';

export function describeWork(work: WorkSummary): string {
  switch (work.kind) {
    case 'module':
      return shortPath(work.module) + (work.export === 'default' ? '' : `#${work.export}`);
    case 'function':
      return `a function in ${shortPath(work.script)}`;
    case 'command':
      return work.command.map(quoteForShell).join(' ');
    case 'shell':
      return work.shell;
    case 'http':
      return `${work.method} ${work.url}`;
  }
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
