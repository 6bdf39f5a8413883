// Reads YAML, and JSON as the YAML that it also is, and remembers where each key was.
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
  visit,
} from 'yaml';
import { InvalidInputError, messageOf } from '../../common/errors.ts';
import type { KeyPath } from './mistake.ts';

interface ParsedText {
  value: unknown;
  /** The line of a key, or of the nearest one above it that is there. */
  lineOf(path: KeyPath): number;
}

/** Enough for every task to share an anchor, and too few for anchors that multiply each other. */
const MAX_ALIAS_COUNT = 100_000;
const UNQUOTED_CRON = /cronExpression\s*:\s*([*@][^#}]*)/;
const USER_DATA_KEYS = ['workload', 'data'];
const NUMBER_KEYS = ['keepTaskExecutionHistory', 'attempts', 'multiplier', 'priority'];
const WORD_KEYS = ['keepRemovedTasksInTaskExecutionHistory', 'missed', 'priority'];
const BOOLEANS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

export function parseYaml(file: string, saved: string): ParsedText {
  const text = saved.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, schema: 'core', merge: true, prettyErrors: false });
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const fail = (offset: number | undefined, problem: string): never => {
    const message = knownCause(text.split('\n')[lineAt(offset) - 1] ?? '') ?? problem;
    throw new InvalidInputError(`${file}:${lineAt(offset)}: ${message}`);
  };

  const [error] = [...document.errors, ...document.warnings];
  if (error?.code === 'MULTIPLE_DOCS') fail(error.pos[0], 'A second YAML document starts here. Remove the ---.');
  if (error) fail(error.pos[0], `${error.message}.`);
  const anchors = new Set<string>();
  visit(document, {
    Node(place, node, ancestors) {
      if (isAlias(node) && !anchors.has(node.source)) {
        fail(node.range?.[0], `No anchor is named "${node.source}". Quote text that starts with *.`);
      }
      if (!isAlias(node) && node.anchor) anchors.add(node.anchor);
      if (!isScalar(node)) return;
      const keys = ancestors.flatMap((ancestor) => (isPair(ancestor) ? String(ancestor.key) : []));
      // Past `tasks` and the identifier, which may be any word.
      const fields = keys.slice(keys[0] === 'tasks' ? 2 : 0).filter((key) => key !== 'onFailure');
      if (!isUserData(fields)) node.value = asMeant(node, place === 'key' ? [] : fields);
      else if (
        /^[-+]?\d+$/.test(node.source ?? '') &&
        Math.abs(node.value as number) > Number.MAX_SAFE_INTEGER &&
        typeof node.value === 'number'
      ) {
        fail(node.range?.[0], `${keys.join('.')}: A number this long would lose digits. Quote it.`);
      }
    },
  });
  try {
    return {
      value: document.toJS({ maxAliasCount: MAX_ALIAS_COUNT }),
      lineOf: (path) => lineAt(offsetOf(document, path)),
    };
  } catch (cause) {
    return fail(0, `${messageOf(cause)}.`);
  }
}

/** For a line that does not parse: the slips that the parser's own message would not reveal. */
function knownCause(line: string): string | undefined {
  const cron = UNQUOTED_CRON.exec(line)?.[1]?.trim();
  if (cron) return `cronExpression: YAML misreads a bare ${cron[0]}. Quote it: '${cron}'`;
  if (line.includes('\u00a0')) return 'This line has a no-break space. Type a plain space in its place.';
  if (line.startsWith('```')) return 'This line is a Markdown fence. Remove it, and the closing one.';
  return /^\s*\/[/*]/.test(line)
    ? 'A comment can’t start with a slash. Remove it, or in YAML start it with #.'
    : undefined;
}

function isUserData([field, inner]: string[]): boolean {
  return USER_DATA_KEYS.includes((field === 'http' ? inner : field) ?? '');
}

/** YAML guesses a type from the spelling, and so would turn the argument 1.10 into 1.1. Here the key decides. */
function asMeant({ value, source = '' }: Scalar, fields: string[]): unknown {
  if (value === null || typeof value === 'symbol') return value;
  const key = (fields[0] === 'retry' ? fields[1] : fields[0]) ?? '';
  const word = source.trim().toLowerCase();
  if (NUMBER_KEYS.includes(key) && word && Number.isFinite(Number(word))) return Number(word);
  if (WORD_KEYS.includes(key)) return Object.hasOwn(BOOLEANS, word) ? BOOLEANS[word] : word;
  return source;
}

function offsetOf(document: Document, path: KeyPath): number | undefined {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0];
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
    const found = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(found)) break;
    offset = (found as Node).range?.[0];
    node = pair ? pair.value : found;
  }
  return offset;
}
