// Turns what a user submits into a reference that another process can follow.
import { existsSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, extname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InvalidInputError } from '../common/errors.ts';
import { refuse } from '../common/expect.ts';
import { isPlainObject } from '../common/json.ts';
import type { Untyped } from '../common/types.ts';
import { commandWork, httpWork, shellWork } from './external.ts';
import { exportNameOf, fingerprintOf } from './fingerprint.ts';
import { functionWork } from './inline.ts';
import { isMainScript } from './load.ts';
import type { ExportRef, Fingerprint, WorkRef } from './reference.ts';
import type { Work } from './types.ts';

const MAX_DEFAULT_NAME_LENGTH = 100;
const fingerprints = new WeakMap<object, Fingerprint>();

/** `origin` gives the submitting script, for a function that travels as source. */
export function describeWork(work: Work, origin: () => string): WorkRef {
  if (typeof work === 'string' || work instanceof URL) return { kind: 'module', ...parseModulePath(String(work)) };
  if (typeof work === 'function') {
    if (work.module !== undefined) return { kind: 'module', ...describeExport(work) };
    return functionWork(work, origin());
  }
  const external = isPlainObject(work) ? work : undefined;
  if (external?.kind === 'command') return commandWork(external.argv);
  if (external?.kind === 'shell') return shellWork(external.line);
  if (external?.kind === 'http') {
    const { url, method, headers } = external;
    return httpWork({ url, method, headers });
  }
  return refuse('The work', 'a module path, a function, a class, Task.command(), Task.shell() or Task.http()', work);
}

/** A class or function that names its own module. */
export function describeExport(value: { name: string; module?: unknown }): ExportRef {
  const { name, module } = value;
  if (typeof module !== 'string' && !(module instanceof URL)) refuse(`${name}.module`, 'import.meta.url', module);
  const file = existingFile(toPath(String(module)));
  if (!fingerprints.has(value)) fingerprints.set(value, fingerprintOf(value, file));
  return { ...exportRef(file, exportNameOf(value)), fingerprint: fingerprints.get(value) };
}

function parseModulePath(text: string): ExportRef {
  const ref = splitModulePath(text);
  return exportRef(existingFile(ref.file), ref.export);
}

/** Reads `path#export`, whether or not the file is there. */
export function splitModulePath(text: string, dir = ''): ExportRef {
  const hash = text.lastIndexOf('#');
  const hasExport = hash > 0 && (text.startsWith('file:') || !existsSync(resolve(dir, text)));
  return {
    file: toPath(hasExport ? text.slice(0, hash) : text, dir),
    export: (hasExport && text.slice(hash + 1)) || 'default',
  };
}

function exportRef(file: string, name: string): ExportRef {
  return isMainScript(file) ? { file, export: name, isLauncher: true } : { file, export: name };
}

function toPath(text: string, dir = ''): string {
  return text.startsWith('file:') ? fileURLToPath(text) : resolve(dir, text);
}

function existingFile(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    throw noSuchFile(path);
  }
}

/** Refuses a folder too. */
export function statsOf({ file }: ExportRef): Stats {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw noSuchFile(file);
  return stats;
}

function noSuchFile(path: string): InvalidInputError {
  return new InvalidInputError(
    `There is no file ${path}. Give the module's path with its extension, relative to the working directory. A program is run as a command.`,
  );
}

/** The export, the file or the command. */
export function defaultName(ref: WorkRef, work: Untyped): string {
  return (
    nameOf(ref, work)
      .slice(0, MAX_DEFAULT_NAME_LENGTH)
      .replace(/\p{Cs}/gu, '') || ref.kind
  );
}

function nameOf(ref: WorkRef, work: Untyped): string {
  switch (ref.kind) {
    case 'module':
      return ref.export === 'default' ? basename(ref.file, extname(ref.file)) : ref.export;
    case 'function':
      return work.name || basename(ref.origin, extname(ref.origin));
    case 'command':
      return basename(ref.argv[0] as string);
    case 'shell':
      return ref.line.trim().split('\n', 1)[0] as string;
    case 'http': {
      const { host, pathname } = new URL(ref.url);
      return `${ref.method} ${host}${pathname}`;
    }
  }
}
