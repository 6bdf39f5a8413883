import { requireLazily } from './require.ts';

const DURATION_PART = /\s*(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)\s*/giy;
/** After hours it can only be minutes. */
const MINUTES_OR_MONTHS = /^[^hH]*\d\s*M(?![a-zA-Z])/;

/** What to ask for in place of a duration that could be read in two ways. */
export function clearerDuration(text: string): string | undefined {
  if (!MINUTES_OR_MONTHS.test(text)) return undefined;
  return 'in minutes (1m) or days (30d), because M could mean minutes or months';
}

/** In milliseconds. `undefined` unless the text is nothing but numbers with their units, as in `1h30m`. */
export function readDuration(text: string): number | undefined {
  if (text === '0') return 0;
  const parts = text.match(DURATION_PART) ?? [];
  if (parts.length === 0 || parts.join('') !== text || clearerDuration(text)) return undefined;
  // By itself the library would skip what it does not understand, and guess at a missing unit.
  const { default: parse } = requireLazily('parse-duration') as typeof import('parse-duration');
  const total = parts.reduce((sum, part) => sum + (parse(part) ?? Number.NaN), 0);
  return Number.isNaN(total) ? undefined : Math.round(total);
}
