// A function does not know under which name it is exported, so the worker has to recognise it among the exports.
import { readFileSync, statSync } from 'node:fs';
import { scriptIdOf } from './inspect.ts';
import type { Fingerprint } from './reference.ts';

/** Each compiler has its own name for an anonymous default export. */
const ANONYMOUS = /^(|_?default(_?\d+)?|__vite_ssr_export_default__)$/;

export function exportNameOf({ name }: { name: string }): string {
  return ANONYMOUS.test(name) ? 'default' : name;
}

export function fingerprintOf(value: object, file: string): Fingerprint {
  const source = sourceOf(value);
  if (inheritsFromAfar(value)) return { source: hashOf(source), isExact: true };
  return { source: hashOf(source), modifiedAt: isWrittenIn(file, source) ? statSync(file).ctimeMs : undefined };
}

export function hasSameSource(value: object, { source }: Fingerprint): boolean {
  return hashOf(sourceOf(value)) === source;
}

/** Whether a difference in source proves anything. After a compiler or an edit, it does not. */
export function isComparable(value: object, { isExact, modifiedAt }: Fingerprint, file: string): boolean {
  return isExact ?? (modifiedAt === statSync(file).ctimeMs && isWrittenIn(file, sourceOf(value)));
}

/** Its `module` is that of a class in another file, which exports it only if a decorator or mixin has made it. */
function inheritsFromAfar(value: object): boolean {
  let owner = value;
  while (!Object.hasOwn(owner, 'module')) owner = Object.getPrototypeOf(owner);
  return owner !== value && scriptIdOf(owner) !== scriptIdOf(value);
}

function sourceOf(value: object): string {
  return Function.prototype.toString.call(value);
}

function isWrittenIn(file: string, source: string): boolean {
  return readFileSync(file, 'utf8').includes(source);
}

// FNV-1a, because loading node:crypto would slow the start of each worker.
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash;
}
