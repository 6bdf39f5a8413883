// Checks the forms of work that run no JavaScript of the user's.
import { expectOptions, refuse } from '../common/expect.ts';
import { isPlainObject } from '../common/json.ts';
import { maskPasswords } from '../common/mask.ts';
import type { CommandWork, HttpWork, ShellWork } from './reference.ts';
import type { HttpRequest } from './types.ts';

const HTTP_METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'];
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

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
  const { method = 'POST', headers = {}, data } = request;
  if (typeof method !== 'string' || !HTTP_METHODS.includes(method.toUpperCase())) {
    refuse('The method', `one of ${HTTP_METHODS.join(', ')}`, method);
  }
  if (!isPlainObject(headers)) refuse('The headers', 'an object of names and values', typeof headers);
  for (const [name, value] of Object.entries(headers)) {
    if (!HEADER_NAME.test(name)) refuse('A header’s name', 'letters, digits and hyphens', name);
    // The value may be a secret, so it stays out of the message.
    if (typeof value !== 'string' || !HEADER_VALUE.test(value)) {
      refuse(`The header "${name}"`, 'one line of Latin-1 text', typeof value === 'string' ? 'other text' : value);
    }
  }
  return {
    kind: 'http',
    url: expectHttpUrl(request.url, 'The url'),
    method: method.toUpperCase(),
    headers: { ...headers },
    data,
  };
}

export function expectHttpUrl(value: unknown, label: string): string {
  const text = value instanceof URL ? value.href : value;
  if (typeof text === 'string' && /^https?:\/\//i.test(text) && URL.canParse(text)) return text;
  return refuse(label, 'an http:// or https:// URL', typeof text === 'string' ? maskPasswords(text) : text);
}
