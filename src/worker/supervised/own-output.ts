// Finds the commands that open their output by name, as `echo oops >/dev/stderr` does.
import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readFileRange } from '../../common/files.ts';

const NAMES_OWN_OUTPUT = /\/dev\/std(out|err)\b|\/(dev|proc\/self)\/fd\/[12]\b/;
const VARIABLE = /\$\w+/g;
const WORD = /[^\s"'`;&|<>(){}=:]+/g;
const SHELL_FILE = /\.(ba|da|k|z)?sh$/;
const MOST_SCRIPT_BYTES = 256 * 1024;
/** A command may have thousands of files as its arguments. */
const MOST_FILES = 200;

/** Whether the arguments name such a path, or a script does that the command runs, directly or through other scripts. */
export function opensOwnOutput(program: string | undefined, args: string[], cwd: string): boolean {
  if (args.some((argument) => NAMES_OWN_OUTPUT.test(argument))) return true;
  const files = new Set<string>(program === undefined ? [] : [resolve(cwd, program)]);
  const follow = (paths: string[], folder: string): void => {
    // With its variable gone, "$HERE/lib.sh" looks absolute.
    for (const path of paths) if (files.size < MOST_FILES) files.add(resolve(cwd, path)).add(join(folder, path));
  };
  follow([...args, ...pathsIn(args.join(' '))], cwd);

  for (const file of files) {
    const script = readScript(file);
    if (NAMES_OWN_OUTPUT.test(script)) return true;
    follow(pathsIn(script), dirname(file));
  }
  return false;
}

function pathsIn(text: string): string[] {
  return (text.replace(VARIABLE, ' ').match(WORD) ?? []).filter((word) => word.includes('/') || SHELL_FILE.test(word));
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
