import { statSync } from 'node:fs';
import type { TaskSpec } from '../../queue/task.ts';

/** Notices an edit to the code that this worker has run. A submitter notices that only for its own host's copy. */
export class LoadedFiles {
  readonly #stamps = new Map<string, string>();

  /** Call this before the task's files are loaded. */
  note({ work, handler }: TaskSpec): void {
    for (const ref of [work, handler?.class]) {
      const file = typeof ref === 'object' && 'file' in ref ? ref.file : undefined;
      if (file !== undefined && !this.#stamps.has(file)) this.#stamps.set(file, stampOf(file));
    }
  }

  anyChanged(): boolean {
    return [...this.#stamps].some(([file, stamp]) => stampOf(file) !== stamp);
  }
}

function stampOf(file: string): string {
  try {
    const { ino, ctimeMs, size } = statSync(file);
    return `${ino} ${ctimeMs} ${size}`;
  } catch {
    return 'unreadable';
  }
}
