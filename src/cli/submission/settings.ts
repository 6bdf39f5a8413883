// Options as text, in flags and in the lines of a file alike.
import { FileHandler } from '../../../handlers/file.ts';
import { JsonHandler } from '../../../handlers/json.ts';
import { MongoHandler } from '../../../handlers/mongo.ts';
import { InvalidInputError } from '../../common/errors.ts';
import { refuse } from '../../common/expect.ts';
import { maskPasswords } from '../../common/mask.ts';
import type { Handler } from '../../handler/handler.ts';
import { PRIORITY } from '../../task/options.ts';
import { expandTilde } from '../input/paths.ts';
import type { Parser } from '../input/values.ts';

export function priority(label: string): Parser<number> {
  return (text) => {
    const word = text.toLowerCase();
    if (Object.hasOwn(PRIORITY, word)) return PRIORITY[word as keyof typeof PRIORITY];
    return /^[+-]?\d{1,15}$/.test(text) ? Number(text) : refuse(label, 'high, normal, low or an integer', text);
  };
}

export function handler(label: string): Parser<Handler> {
  return (text) => {
    const [, kind, place = ''] = /^(file|json|mongodb(?:\+srv)?):(.+)$/s.exec(text) ?? [];
    if (kind === 'file') return new FileHandler({ dir: expandTilde(place) });
    if (kind === 'json') return new JsonHandler({ file: expandTilde(place) });
    return kind
      ? new MongoHandler({ url: text })
      : refuse(label, 'file:DIR, json:FILE or a mongodb:// URL', maskPasswords(text));
  };
}

export function addVariable(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const equals = text.indexOf('=');
  // The text may be a secret, so it stays out of the message.
  if (equals < 1) throw new InvalidInputError('--env must be NAME=value. Give it once for each variable.');
  return { ...earlier, [text.slice(0, equals)]: text.slice(equals + 1) };
}
