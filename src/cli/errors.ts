import { codeOf, messageOf } from '../common/errors.ts';
import { maskPasswords } from '../common/mask.ts';
import { paint } from './output/colors.ts';
import { note } from './output/print.ts';
import { escapeLines } from './output/text.ts';

export const EXIT = { ok: 0, failed: 1, usage: 2, timeout: 124 } as const;

/** A command was used rightly, and could not do what it was asked. For wrong usage, throw `InvalidInputError`. */
export class CommandFailure extends Error {
  override name = 'CommandFailure';
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT.failed) {
    super(message);
    this.exitCode = exitCode;
  }
}

const FAULTS_IN_CODE = ['TypeError', 'RangeError', 'ReferenceError'];
const NO_DIRECTORY = 'The current directory has been deleted. Change to one that exists, and try again.';

/** Tells the user, and gives the exit code. */
export function reportError(error: unknown): number {
  const { name = '', stack, exitCode, syscall } = Object(error) as Partial<CommandFailure & NodeJS.ErrnoException>;
  // Commander has printed its own message, or the help.
  if (String(codeOf(error)).startsWith('commander.')) return exitCode === 0 ? EXIT.ok : EXIT.usage;

  const message = syscall === 'uv_cwd' && codeOf(error) === 'ENOENT' ? NO_DIRECTORY : messageOf(error);
  const text = (FAULTS_IN_CODE.includes(name) && stack) || message;
  note(`${paint('red', 'error:', process.stderr)} ${escapeLines(maskPasswords(text))}`);
  if (error instanceof CommandFailure) return error.exitCode;
  return name === 'InvalidInputError' ? EXIT.usage : EXIT.failed;
}
