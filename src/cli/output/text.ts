// Users' text, made safe for a terminal and fitted to it.
import { requireLazily } from '../../common/require.ts';

/** What a terminal would act on: control characters, line separators and changes of writing direction. */
const ACTIVE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
const ACTIVE_IN_JSON = /[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
const NAMED: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

const hex = (character: string, digits: number): string => character.charCodeAt(0).toString(16).padStart(digits, '0');

function spell(character: string): string {
  return NAMED[character] ?? (character <= '\xff' ? `\\x${hex(character, 2)}` : `\\u${hex(character, 4)}`);
}

/** The text on one line, with everything that a terminal would act on spelled out. */
export function escapeText(text: string): string {
  return text.replace(ACTIVE, spell);
}

/** The same, but newlines and tabs stay. */
export function escapeLines(text: string): string {
  return text.replace(ACTIVE, (character) => ('\n\t'.includes(character) ? character : spell(character)));
}

/** The same value, with the characters that JSON.stringify leaves as they are spelled out too. */
export function escapeJson(json: string): string {
  return json.replace(ACTIVE_IN_JSON, (character) => `\\u${hex(character, 4)}`);
}

/** ASCII, and the signs that our own output uses. */
const NARROW = /^[ -~…█░]*$/;

/** In terminal columns. */
export function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  return (requireLazily('string-width') as typeof import('string-width')).default(text);
}

export function truncate(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  if (NARROW.test(text)) return `${text.slice(0, Math.max(width - 1, 0))}…`;
  let kept = '';
  let room = width - 1;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    room -= widthOf(segment);
    if (room < 0) break;
    kept += segment;
  }
  return `${kept}…`;
}
