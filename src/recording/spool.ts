import { closeSync, constants, writeSync } from 'node:fs';
import { openPrivateFile, readFileRange, readTextFile, removeFile, sizeOfFile } from '../common/files.ts';
import type { Home } from '../home/home.ts';

/** A piece that was sent to a byte log, and may or may not have arrived. */
export interface InFlight {
  /** The log's size before it. */
  logSize: number;
  length: number;
}

/** Every note has one length, so that it replaces the last in a single write. */
const NOTE_LENGTH = 100;

export const spoolFileOf = (home: Home, id: string): string => home.path('spools', `${id}.log`);
const noteFileOf = (spoolFile: string): string => `${spoolFile}.offset`;

export function removeSpool(file: string): void {
  // The note goes first: left alone, it would make the next spool's start look delivered.
  removeFile(noteFileOf(file));
  removeFile(file);
}

/** A local file of a task's output, with a note of how much is delivered, so another process can go on after a kill. */
export class Spool {
  readonly file: string;
  #noteDescriptor: number | undefined;
  #isClosed = false;
  #note: { offset: number; inFlight?: InFlight };

  constructor(file: string) {
    this.file = file;
    // Most tasks have no note, and asking for its size tells that without the cost of an error.
    const note = sizeOfFile(noteFileOf(file)) > 0 && readTextFile(noteFileOf(file));
    this.#note = note ? JSON.parse(note) : { offset: 0 };
  }

  get offset(): number {
    return this.#note.offset;
  }

  get inFlight(): InFlight | undefined {
    return this.#note.inFlight;
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  undeliveredSize(): number {
    return this.isClosed ? 0 : sizeOfFile(this.file) - this.offset;
  }

  /** The first bytes that are not delivered yet. */
  peek(maxBytes: number): Buffer {
    return readFileRange(this.file, this.offset, maxBytes);
  }

  noteInFlight(inFlight: InFlight): void {
    this.#write({ offset: this.offset, inFlight });
  }

  noteDelivered(length: number): void {
    this.#write({ offset: this.offset + length });
  }

  close(): void {
    if (this.#noteDescriptor !== undefined) closeSync(this.#noteDescriptor);
    this.#noteDescriptor = undefined;
    this.#isClosed = true;
  }

  #write(note: { offset: number; inFlight?: InFlight }): void {
    if (this.#isClosed) return;
    this.#noteDescriptor ??= openPrivateFile(noteFileOf(this.file), constants.O_WRONLY | constants.O_CREAT);
    this.#note = note;
    writeSync(this.#noteDescriptor, JSON.stringify(note).padEnd(NOTE_LENGTH), 0);
  }
}
