import { messageOf } from '../../common/errors.ts';
import { MAX_DEPTH } from '../../common/json.ts';
import { Refusal } from '../replies.ts';

/** One task of a request. */
export interface Item {
  value: unknown;
  /** The JSON text of each of its fields, as it was written. Parsing would round a 64-bit number. */
  sources: Map<string, string>;
}

const UTF8 = new TextDecoder('utf-8', { fatal: true });
/** The depth of a task's fields: within the array, and within the task. */
const FIELD_DEPTH = 2;
/** About as many of the smallest tasks as fit in a body. */
const MAX_ITEMS = 500_000;

export function parseItems(body: Buffer | undefined): Item[] {
  let values: unknown;
  let sources: Item['sources'][];
  try {
    const text = UTF8.decode(body);
    sources = fieldSourcesIn(text);
    values = JSON.parse(text);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    // V8 quotes the text around the fault, which could be a secret.
    const fault = messageOf(error).replace(/, (\.\.\.)?".*/s, '');
    throw new Refusal(400, 'body', `The body is not valid JSON in UTF-8 (${fault}). Send an array of tasks.`);
  }
  if (!Array.isArray(values)) throw new Refusal(400, 'body', 'The body must be an array of tasks, even for one task.');
  return values.map((value, index) => ({ value, sources: sources[index] ?? new Map() }));
}

/** Follows the structure only, and leaves the verdict on it to JSON.parse. What is too deep or too long is refused early. */
function fieldSourcesIn(text: string): Item['sources'][] {
  const items: Item['sources'][] = [];
  let [item, depth, keyStart, colon] = [0, 0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      at = endOfString(text, at);
    } else if (character === '{' || character === '[') {
      if (++depth === FIELD_DEPTH) keyStart = at + 1;
      if (depth > FIELD_DEPTH + MAX_DEPTH) {
        throw new Refusal(400, 'body', `Item ${item} is nested over ${MAX_DEPTH} deep. Flatten it.`);
      }
    } else if (character === ':' && depth === FIELD_DEPTH) {
      colon = at;
    } else if (character === ',' || character === '}' || character === ']') {
      if (depth === FIELD_DEPTH && colon > keyStart) {
        items[item] ??= new Map();
        items[item]?.set(JSON.parse(text.slice(keyStart, colon)), text.slice(colon + 1, at).trim());
        keyStart = at + 1;
      }
      if (character !== ',') depth--;
      else if (depth < FIELD_DEPTH && ++item === MAX_ITEMS) {
        throw new Refusal(400, 'body', `The body holds over ${MAX_ITEMS} tasks. Send fewer at a time.`);
      }
    }
  }
  return items;
}

function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}
