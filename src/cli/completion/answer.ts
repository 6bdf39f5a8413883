import type { Command } from 'commander';
import { print } from '../output/print.ts';
import { escapeText } from '../output/text.ts';
import { type Candidate, candidatesFor } from './candidates.ts';
import { PATHS, type Shell } from './scripts.ts';

const PIECE = /'([^']*)'?|"((?:[^"\\]|\\.)*)"?|\\(.?)|(\s+)|([^\s'"\\]+)/gs;

/** `replaced` is the end of the line that bash will replace: it also breaks words at `=` and `:`. */
export async function answerShell(program: Command, [shell, line = '', replaced = '']: string[]): Promise<void> {
  const [, ...words] = splitWords(line.trimStart());
  const typed = words.pop() ?? '';
  const found = await candidatesFor(program, words, typed);
  if (found === PATHS) return print(PATHS);

  const lineFor: Record<Shell, (candidate: Candidate) => string> = {
    bash: ({ value }) => forBash(value, typed, replaced, line.at(-replaced.length - 1)),
    zsh: ({ value, description }) =>
      `${value.replace(/[\\:]/g, '\\$&')}${description && `:${escapeText(description)}`}`,
    fish: ({ value, description }) => `${value}\t${escapeText(description)}`,
  };
  // What a terminal would act on can't be put on a command line.
  const fitting = found.filter(({ value }) => value.startsWith(typed) && escapeText(value) === value);
  for (const candidate of fitting) print(lineFor[shell as Shell](candidate));
}

/** The words of an unfinished line, unquoted. The last is the one being typed, and may be empty. */
export function splitWords(line: string): string[] {
  const words = [''];
  for (const [, single, double, escaped, space, plain] of line.matchAll(PIECE)) {
    if (space) words.push('');
    else words[words.length - 1] += single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? plain ?? '';
  }
  return words;
}

/** bash inserts a candidate as it is, so it has to be quoted for where it lands. */
function forBash(value: string, typed: string, replaced: string, before: string | undefined): string {
  const quote = before === "'" || before === '"' ? before : '';
  const rest = value.slice(typed.length - (splitWords(quote + replaced).at(-1) as string).length);
  if (quote === "'") return rest.replaceAll("'", `'\\''`);
  if (quote === '"') return rest.replace(/["\\$`]/g, '\\$&').replaceAll('!', `"'!'"`);
  return rest.replace(/[^\w@%+=:,./\x80-\uffff-]/g, '\\$&');
}
