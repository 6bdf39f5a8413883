// Gives each value of a YAML document the type that its key calls for, and refuses what would be read wrongly.
import { isAlias, isMap, isNode, isScalar, isSeq, type Node, type Scalar, type YAMLMap } from 'yaml';

type Refuse = (node: Node, problem: string) => never;

const USER_DATA_KEYS = ['workload', 'data'];
const NUMBER_KEYS = ['keepTaskExecutionHistory', 'attempts', 'multiplier', 'priority'];
const WORD_KEYS = ['keepRemovedTasksInTaskExecutionHistory', 'missed', 'priority'];
const BOOLEANS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

export function settleValues(root: unknown, refuse: Refuse): void {
  const anchors = new Set<string>();

  function settle(node: unknown, keys: string[], isKey = false): void {
    if (isAlias(node) && !anchors.has(node.source)) {
      refuse(node, `No anchor is named "${node.source}". Quote text that starts with *.`);
    }
    if (isNode(node) && node.anchor) anchors.add(node.anchor);
    if (isMap(node)) settleMap(node, keys);
    if (isSeq(node)) for (const item of node.items) settle(item, keys);
    if (!isScalar(node)) return;

    // Past `tasks` and the identifier, which may be any word.
    const fields = keys.slice(keys[0] === 'tasks' ? 2 : 0).filter((key) => key !== 'onFailure');
    if (!isUserData(fields)) node.value = asMeant(node, isKey ? [] : fields);
    else if (losesDigits(node)) refuse(node, `${keys.join('.')}: A number this long would lose digits. Quote it.`);
  }

  function settleMap({ items }: YAMLMap, keys: string[]): void {
    const names = new Set<string>();
    for (const { key, value } of items) {
      settle(key, keys, true);
      if (isScalar(key) && typeof key.value === 'symbol') {
        // What `<<` merges in belongs to this mapping.
        settle(value, keys);
        continue;
      }
      const name = String(isScalar(key) ? key.value : key);
      if (names.has(name)) refuse(key as Node, `Map keys must be unique, and "${name}" is here twice. Remove one.`);
      names.add(name);
      settle(value, [...keys, name]);
    }
  }

  settle(root, []);
}

function isUserData([field, inner]: string[]): boolean {
  return USER_DATA_KEYS.includes((field === 'http' ? inner : field) ?? '');
}

function losesDigits({ value, source = '' }: Scalar): boolean {
  return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER && /^[-+]?\d+$/.test(source);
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
