// The files that a command leads to.
import { existsSync, statSync } from 'node:fs';
import { delimiter } from 'node:path';
import { readFileRange } from '../../common/files.ts';

export const SHELL_FILE = /\.(ba|da|k|z)?sh$/;
const MOST_SCRIPT_BYTES = 256 * 1024;

/** `path` is a list of folders, as in PATH. */
export function findIn(path: string, program: string): string | undefined {
  const folder = path.split(delimiter).find((folder) => folder.startsWith('/') && existsSync(`${folder}/${program}`));
  return folder && `${folder}/${program}`;
}

/** Empty for anything but a script that can be read. */
export function readScript(file: string): string {
  try {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return '';
    const isScript = SHELL_FILE.test(file) || readFileRange(file, 0, 2).toString() === '#!';
    return isScript ? readFileRange(file, 0, MOST_SCRIPT_BYTES).toString() : '';
  } catch {
    return '';
  }
}
