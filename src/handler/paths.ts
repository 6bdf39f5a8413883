import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { refuse } from '../common/expect.ts';

const MAX_ID_BYTES = 200;

/** Made absolute now, because the processes that rebuild a handler have other working directories. */
export function expectPath(value: unknown, label: string): string {
  if (value instanceof URL && value.protocol === 'file:') return resolve(fileURLToPath(value));
  if (typeof value !== 'string' || value === '' || value.includes('\0')) refuse(label, 'a path', value);
  return resolve(value.startsWith('file://') ? fileURLToPath(value) : value);
}

/** An id is part of a file's name, so it must not lead into another folder. */
export function expectTaskId(id: unknown): string {
  if (typeof id === 'string' && /^[^./\\\0][^/\\\0]*$/.test(id) && Buffer.byteLength(id) <= MAX_ID_BYTES) return id;
  return refuse('The task id', `text of 1 to ${MAX_ID_BYTES} bytes, with no slash and no leading dot`, id);
}

export function taskFile(folder: string, taskId: string, extension: string): string {
  return join(folder, `${expectTaskId(taskId)}.${extension}`);
}
