// The file that a streak commits to. Appends are atomic, so the order of its lines settles every race: an entry counts
// if it comes before the seal, and not otherwise.
import { closeSync, readFileSync, readSync, writeSync } from 'node:fs';
import { appendToFile, openPrivateFile } from '../../common/files.ts';

/** Its line break ends an entry that a kill or a full disk has cut short. */
const SEAL = '\nsealed\n';
const probe = Buffer.alloc(1);

export class Journal {
  readonly file: string;
  isSealed = false;
  readonly #descriptor: number;
  #size = 0;

  constructor(file: string) {
    this.file = file;
    this.#descriptor = openPrivateFile(file, 'ax+');
  }

  /** Appends one line of text, and says whether it counts. */
  append(entry: string): boolean {
    if (this.isSealed) return false;
    const line = `${entry}\n`;
    const start = this.#size;
    this.isSealed = true;
    this.#size += writeSync(this.#descriptor, line);
    if (this.#size - start !== Buffer.byteLength(line)) return false;
    if (this.#byteAt(this.#size) !== undefined) return this.#byteAt(start) !== SEAL.charCodeAt(0);
    this.isSealed = false;
    return true;
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  #byteAt(position: number): number | undefined {
    return readSync(this.#descriptor, probe, 0, 1, position) === 1 ? probe[0] : undefined;
  }
}

/** Closes another process's journal to further entries, and returns those that count. */
export function sealJournal(file: string): string[] {
  appendToFile(file, SEAL);
  const text = readFileSync(file, 'utf8');
  // A power cut can leave zeros in place of any part. What precedes them is still a consistent past.
  return (text.slice(0, text.indexOf(SEAL)).split('\0', 1)[0] as string).split('\n').slice(0, -1);
}
