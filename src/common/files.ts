import fs from 'node:fs';
import { dirname } from 'node:path';
import { unlessMissing } from './errors.ts';
import { withOwnerAccess } from './umask.ts';

export const OWNER_ONLY_FILE = 0o600;
const OWNER_ONLY_FOLDER = 0o700;

export function makePrivateFolder(path: string): void {
  // With `recursive`, Node reports a read-only or full disk as ENOENT. Without it, the error is the true one.
  const make = (recursive: boolean): true => {
    withOwnerAccess(() => fs.mkdirSync(path, { recursive, mode: OWNER_ONLY_FOLDER }));
    return true;
  };
  if (!unlessMissing(() => make(true))) make(false);
}

/** Opens a file that only its owner can read, and makes its folder if need be. */
export function openPrivateFile(file: string, flags: string | number): number {
  const open = (): number => withOwnerAccess(() => fs.openSync(file, flags, OWNER_ONLY_FILE));
  const descriptor = unlessMissing(open);
  if (descriptor !== undefined) return descriptor;
  makePrivateFolder(dirname(file));
  return open();
}

function closeAfter<T>(descriptor: number, use: (descriptor: number) => T): T {
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

export function appendToFile(file: string, data: string | Uint8Array): void {
  closeAfter(openPrivateFile(file, 'a'), (descriptor) => fs.writeFileSync(descriptor, data));
}

/** Replaces a file in one step: readers see the old content or the new. With `sync`, so does a power cut. */
export function replaceFile(file: string, text: string, { sync = false } = {}): void {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    closeAfter(openPrivateFile(draft, 'w'), (descriptor) => {
      fs.writeFileSync(descriptor, text);
      if (sync) fs.fsyncSync(descriptor);
    });
    fs.renameSync(draft, file);
  } catch (error) {
    removeFile(draft);
    throw error;
  }
  if (sync) syncFolder(dirname(file));
}

/** Makes a rename in the folder survive a power cut. */
export function syncFolder(folder: string): void {
  closeAfter(fs.openSync(folder, 'r'), fs.fsyncSync);
}

export function removeFile(file: string): void {
  unlessMissing(() => fs.unlinkSync(file));
}

export function readTextFile(file: string): string | undefined {
  return unlessMissing(() => fs.readFileSync(file, 'utf8'));
}

/** A JSON object that was stored without a sync. `undefined` if it is missing, or a power cut has left it unfinished. */
export function readJsonNote<Note>(file: string): Note | undefined {
  const text = readTextFile(file);
  return text?.endsWith('}') ? JSON.parse(text) : undefined;
}

/** The names in a folder. A missing one counts as empty. */
export function listFolder(folder: string): string[] {
  return unlessMissing(() => fs.readdirSync(folder)) ?? [];
}

/** A missing file counts as empty. */
export function sizeOfFile(file: string): number {
  return fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

/** Tells an open file from another that has taken its name. `undefined` if the file is missing. */
export function inodeOf(file: string): number | undefined {
  return fs.statSync(file, { throwIfNoEntry: false })?.ino;
}

/** Up to `maxBytes` from the offset. A missing file counts as empty. */
export function readFileRange(file: string, offset: number, maxBytes: number): Buffer {
  const descriptor = unlessMissing(() => fs.openSync(file, 'r'));
  if (descriptor === undefined) return Buffer.alloc(0);
  return closeAfter(descriptor, () => {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(maxBytes, fs.fstatSync(descriptor).size - offset)));
    return bytes.length === 0 ? bytes : bytes.subarray(0, fs.readSync(descriptor, bytes, 0, bytes.length, offset));
  });
}
