import { InvalidInputError } from '../common/errors.ts';
import { exportNameOf, hasSameSource, isComparable } from './fingerprint.ts';
import type { ExportRef, Fingerprint } from './reference.ts';

type Namespace = Record<string, unknown>;
type Export = [key: string, value: { name: string; module?: unknown }];

/** The function or class that the reference means. It throws rather than guess. */
export function pickExport(namespace: Namespace, ref: ExportRef): unknown {
  const exports = exportsOf(namespace);
  return ref.fingerprint ? recognise(exports, ref, ref.fingerprint) : pickByName(exports, ref);
}

function exportsOf(namespace: Namespace): Export[] {
  // CommonJS has its exports under `default`, and compiled ESM has its default under that again.
  const entries = [...Object.entries(namespace), ...Object.entries(Object(namespace.default)), ['default', namespace]];
  return entries.filter((entry): entry is Export => typeof entry[1] === 'function');
}

function pickByName(exports: Export[], { file, export: name }: ExportRef): unknown {
  const found = exports.find(([key]) => key === name) ?? exports.find(([, value]) => value.name === name);
  if (found) return found[1];

  const wanted = name === 'default' ? 'no function or class as its default export' : `no function or class "${name}"`;
  const offered = keysOf(exports);
  const remedy = offered ? `It exports ${offered}: name one after a #, or export the right one.` : 'Export one.';
  throw new InvalidInputError(`${file} exports ${wanted}. ${remedy}`);
}

function recognise(exports: Export[], { file, export: name }: ExportRef, fingerprint: Fingerprint): unknown {
  const isAnonymous = name === 'default';
  let named = exports.filter(([, value]) => exportNameOf(value) === name);
  // It may have been renamed since, and kept its export.
  if (named.length === 0 && !isAnonymous) named = exports.filter(([key]) => key === name);

  let found = named.filter(([, value]) => hasSameSource(value, fingerprint));
  if (found.length === 0) {
    found = named.filter(([, value]) => (value.module || !isAnonymous) && !isComparable(value, fingerprint, file));
  }
  const values = new Set(found.map(([, value]) => value));
  if (values.size === 1) return [...values][0];

  const wanted = isAnonymous ? 'the anonymous function or class' : `the function or class "${name}"`;
  throw new InvalidInputError(
    values.size === 0
      ? `${file} does not export ${wanted} that was submitted. Export it there, or give it a module property of its own that names the file which does.`
      : `${file} has several exports that could be ${wanted} that was submitted: ${keysOf(found)}. Give each a name of its own, or submit work as its path with the export after a #.`,
  );
}

function keysOf(exports: Export[]): string {
  return [...new Set(exports.map(([key]) => key))].join(', ');
}
