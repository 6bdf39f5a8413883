import { InvalidInputError, messageOf } from '../../common/errors.ts';
import type { Untyped } from '../../common/types.ts';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** `remedy` ends the message for text that is not JSON. */
export function parseJson(text: string, label: string, remedy: string): Untyped {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new InvalidInputError(`${label} is not JSON: ${messageOf(error)}. ${remedy}`);
  }
  const rounded = /\d{16}/.test(text) && text.match(STRING_OR_NUMBER)?.find(wouldBeRounded);
  if (rounded)
    throw new InvalidInputError(`${label} has the number ${rounded}, which would lose digits. Put it in quotes.`);
  return value;
}

function wouldBeRounded(token: string): boolean {
  return /^-?\d{16,}$/.test(token) && String(Number(token)) !== token;
}
