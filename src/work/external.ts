// Checks the forms of work that run no JavaScript of the user's.

import { InvalidInputError } from '../common/errors.ts';
import { expectOptions, refuse } from '../common/expect.ts';
import { isPlainObject } from '../common/json.ts';
import { snapshot } from '../common/snapshot.ts';
import type { CommandWork, HttpWork, ShellWork } from './reference.ts';
import type { HttpRequest } from './types.ts';

const HTTP_METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'];
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;
/** For the URL, and for the headers. Servers take far less. */
const MAX_HEAD_LENGTH = 64 * 1024;

const isArgument = (value: unknown): value is string => typeof value === 'string' && !value.includes('\0');

export function commandWork(argv: readonly string[]): CommandWork {
  if (!Array.isArray(argv) || !argv[0]) {
    refuse('The command', 'an array of the program and its arguments (Task.shell takes one line)', argv);
  }
  for (const [index, argument] of argv.entries()) {
    if (!isArgument(argument)) refuse(`Item ${index} of the command`, 'a string with no NUL', argument);
  }
  return { kind: 'command', argv: [...argv] };
}

export function shellWork(line: string): ShellWork {
  if (!isArgument(line) || !line.trim()) refuse('The shell line', 'a string that is not blank and has no NUL', line);
  return { kind: 'shell', line };
}

export function httpWork(request: HttpRequest): HttpWork & { data?: unknown } {
  expectOptions(request, ['url', 'method', 'headers', 'data'], 'request field');
  return {
    kind: 'http',
    url: expectHttpUrl(request.url, 'The url'),
    method: expectMethod(request.method ?? 'POST', 'The method'),
    headers: expectHeaders(request.headers ?? {}, 'The headers'),
    data: snapshot(request.data),
  };
}

export function expectHttpUrl(value: unknown, label: string): string {
  const text = value instanceof URL ? value.href : typeof value === 'string' ? value.trim() : undefined;
  if (text === undefined) return refuse(label, 'an http:// or https:// URL', value);
  if (text.length > MAX_HEAD_LENGTH) throw new InvalidInputError(`${label} is over 64 KiB. Send the rest as data.`);
  const url = /^https?:\/\/\P{Cc}+$/iu.test(text) ? URL.parse(text) : null;
  // A password is masked by the form of the text around it, so it is stored in the standard form.
  if (url) return url.password ? url.href : text;
  // Where a password ends is not known in text that is no URL, and a query can hold a secret too.
  const shown = text.replace(/(^\w+:\/\/)?.*@/s, '$1***@').replace(/\?.*/s, '?…');
  return refuse(label, 'an http:// or https:// URL', shown);
}

export function expectMethod(value: unknown, label: string): string {
  const method = typeof value === 'string' ? value.toUpperCase() : '';
  return HTTP_METHODS.includes(method) ? method : refuse(label, `one of ${HTTP_METHODS.join(', ')}`, value);
}

/** Values may be secrets, so they stay out of the messages. */
export function expectHeaders(headers: unknown, label: string): Record<string, string> {
  const fail = (problem: string): never => {
    throw new InvalidInputError(`${label} ${problem}.`);
  };
  if (!isPlainObject(headers)) return fail('must be an object of names and values');
  let length = 0;
  for (const [name, value] of Object.entries(headers)) {
    length += name.length + (typeof value === 'string' ? value.length : 0);
    if (length > MAX_HEAD_LENGTH) fail('are over 64 KiB. Send the rest as data');
    const shown = (): string => JSON.stringify(name.replace(/:.+/s, ':…'));
    if (!HEADER_NAME.test(name)) fail(`have the name ${shown()}. Use letters, digits and hyphens, with no line break`);
    if (typeof value !== 'string') fail(`must have a string as the value of ${shown()}`);
    else if (!HEADER_VALUE.test(value)) fail(`must have Latin-1 text with no line break as the value of ${shown()}`);
  }
  return { ...headers } as Record<string, string>;
}
