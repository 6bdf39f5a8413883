// Finds the commands that open their output by name, as `echo oops >/dev/stderr` does.
import { dirname, join, resolve } from 'node:path';
import { findIn, readScript, SHELL_FILE } from './scripts.ts';

const NAMES_OWN_OUTPUT = /\/dev\/std(out|err)\b|\/(dev|proc\/self)\/fd\/[12]\b/;
const COMMENT = /^[ \t]*#.*/gm;
const VARIABLE = /\$\w+/g;
const QUOTED = /(?<=")[^"\n]+(?=")|(?<=')[^'\n]+(?=')/g;
const WORD = /[^\s"'`;&|<>(){}=:]+/g;
const PROGRAM_NAME = /^[a-z][\w.-]*$/i;
/** A pipe could cost it the end of its output. */
const NODE_SCRIPT = /^#!.*\bnode\b/;
/** A command may have thousands of files as its arguments. */
const MOST_WORDS = 30;
const MOST_FILES = 1000;

/**
 * Whether a command names such a path, or a script does that it runs, directly or through other scripts.
 * `parts` is its program and arguments, or its shell line.
 */
export function opensOwnOutput(parts: string[], cwd: string, env: Record<string, string>): boolean {
  if (parts.some((part) => NAMES_OWN_OUTPUT.test(part))) return true;
  const files = new Set(filesNamedIn(parts, cwd, env));
  for (const file of files) {
    const text = readScript(file);
    const script = NODE_SCRIPT.test(text) ? '' : text.replace(COMMENT, '');
    if (NAMES_OWN_OUTPUT.test(script)) return true;
    for (const word of wordsIn(script)) {
      const isPath = word.includes('/') || SHELL_FILE.test(word);
      // With its variable gone, "$HERE/lib.sh" looks absolute.
      if (isPath && files.size < MOST_FILES) files.add(resolve(cwd, word)).add(join(dirname(file), word));
    }
  }
  return false;
}

/** Any word may be a program, as after `nice` or `&&`. */
function filesNamedIn(parts: string[], cwd: string, { HOME = '', PATH = '' }: Record<string, string>): string[] {
  const words = parts.flatMap((part) => [part, ...wordsIn(part.replace(/(?<!\S)~|\$HOME\b/g, () => HOME))]);
  const entered = words.filter((_, index) => words[index - 1] === 'cd');
  return [...new Set(words)].slice(0, MOST_WORDS).flatMap((word) => {
    const nearby = ['', ...entered].map((folder) => resolve(cwd, folder, word));
    const program = PROGRAM_NAME.test(word) && findIn(PATH, word);
    return program ? [program, ...nearby] : nearby;
  });
}

function wordsIn(text: string): string[] {
  return [...(text.replace(VARIABLE, ' ').match(WORD) ?? []), ...(text.match(QUOTED) ?? [])];
}
