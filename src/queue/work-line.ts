import { quoteForShell } from '../common/shell.ts';
import type { WorkSummary } from './status-record.ts';

/** What a task runs, in a line. */
export function workLine(work: WorkSummary, shortPath: (path: string) => string): string {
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
