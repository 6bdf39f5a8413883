import { codeOf, messageOf } from '../../common/errors.ts';
import { escapeJson } from './text.ts';

/** A result, on stdout. Pass users' text through `escapeText` first. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(escapeJson(JSON.stringify(value ?? null, null, 2)));
}

/** One of a stream of values, on a line of its own. */
export function printJsonLine(value: unknown): Promise<void> {
  return printBytes(`${escapeJson(JSON.stringify(value))}\n`);
}

let hasNoted = false;

/** A message for the person, on stderr. Pass users' text through `escapeText` first. */
export function note(text: string): void {
  hasNoted = true;
  console.error('%s', text);
}

/** Writes to stdout no faster than its reader reads. */
export function printBytes(bytes: Uint8Array | string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(bytes, () => resolve()));
}

/** Resolves once all that has been printed has left this process. */
export async function flush(): Promise<void> {
  if (process.stdout.writableLength > 0) await printBytes('');
  if (hasNoted) await new Promise((resolve) => process.stderr.write('', resolve));
}

export function endQuietlyOnClosedPipe(): void {
  process.stdout.on('error', (error) => {
    if (codeOf(error) === 'EPIPE') process.exit();
    note(`error: The output can't be written: ${messageOf(error)}`);
    process.exit(1);
  });
}
