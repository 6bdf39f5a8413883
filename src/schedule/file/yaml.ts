// Reads YAML, and JSON as the YAML that it also is, and remembers where each key was.
import { type Document, isMap, isNode, isSeq, LineCounter, type Node, parseDocument } from 'yaml';
import { InvalidInputError, messageOf } from '../../common/errors.ts';
import type { KeyPath } from './mistake.ts';
import { settleValues } from './yaml-values.ts';

interface ParsedText {
  value: unknown;
  /** The line of a key, or of the nearest one above it that is there. */
  lineOf(path: KeyPath): number;
}

/** Enough for every task to share an anchor, and too few for anchors that multiply each other. */
const MAX_ALIAS_COUNT = 100_000;
const UNQUOTED_CRON = /cronExpression\s*:\s*([*@][^#}]*)/;
// The library's check of repeated keys takes quadratic time, and misses `7` beside `'7'`.
const OPTIONS = { schema: 'core', merge: true, prettyErrors: false, uniqueKeys: false };

export function parseYaml(file: string, saved: string): ParsedText {
  const text = saved.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { ...OPTIONS, lineCounter });
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const fail = (offset: number | undefined, problem: string): never => {
    const message = knownCause(text.split('\n')[lineAt(offset) - 1] ?? '') ?? problem;
    throw new InvalidInputError(`${file}:${lineAt(offset)}: ${message}`);
  };

  const [error] = [...document.errors, ...document.warnings];
  if (error?.code === 'MULTIPLE_DOCS') fail(error.pos[0], 'A second YAML document starts here. Remove the ---.');
  if (error) fail(error.pos[0], `${error.message}.`);
  settleValues(document.contents, (node, problem) => fail(node.range?.[0], problem));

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
