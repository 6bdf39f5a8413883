import { InvalidInputError } from '../common/errors.ts';
import { expectBoolean, expectKey, expectOptions, refuse } from '../common/expect.ts';
import type { Untyped } from '../common/types.ts';
import type { DriverWork } from './driver.ts';
import { expectFunction } from './hooks.ts';

/** What a driver is made from. */
export interface DriverProps<Data = Untyped, Result = Untyped> {
  name: string;
  weight: number;
  backup: boolean;
  work: DriverWork<Data, Result> | undefined;
  data?: unknown;
}

/** Config words, a weight or the work. */
export type DriverArgument<Data, Result, Given> = string | number | DriverWork<Data, Result, Given> | null | undefined;

// Wider than a whole number, so that "-5" and "0.5" are refused as weights and not taken for names.
const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)$/;

/** Reads the arguments of `driver` and `reset`. The name is empty if they have none. */
export function parseDriverArguments(args: readonly unknown[]): DriverProps {
  const parts = args.flatMap((argument) => (typeof argument === 'string' ? parseWords(argument) : [argument]));
  const names = new Set<string>();
  const weights = new Set<number>();
  const works = new Set<DriverWork>();
  for (const part of parts) {
    if (part === 'backup' || part === undefined || part === null) continue;
    if (typeof part === 'string') names.add(part);
    else if (typeof part === 'number') weights.add(expectWeight(part));
    else if (typeof part === 'function') works.add(part as DriverWork);
    else refuse("A driver's argument", 'a config string, a weight, "backup" or a function', part);
  }
  return {
    name: atMostOne(names, 'name', 'A name has no spaces, and the flag is spelled "backup".') ?? '',
    weight: atMostOne(weights, 'weight', 'Leave one out. A name cannot be a number.') ?? 1,
    backup: parts.includes('backup'),
    work: atMostOne(works, 'work function', 'Define a driver for each.'),
  };
}

function parseWords(config: string): (string | number)[] {
  return (config.match(/\S+/g) ?? []).map((word) => {
    if (!NUMBER.test(word)) return word;
    return word.includes('.') ? refuse('A weight in a config string', 'a whole number', word) : Number(word);
  });
}

function atMostOne<T>(found: Set<T>, kind: string, remedy: string): T | undefined {
  const [first, second] = found;
  if (second === undefined) return first;
  const both = typeof first === 'function' ? 'several' : `${JSON.stringify(first)} and ${JSON.stringify(second)}`;
  throw new InvalidInputError(`A driver has one ${kind}, but this one was given ${both}. ${remedy}`);
}

/** Checks props that a hook may have changed. */
export function expectProps(props: DriverProps): DriverProps {
  expectOptions(props, ['name', 'weight', 'backup', 'work', 'data'], 'driver prop');
  if (props.name === '') {
    throw new InvalidInputError('A driver needs a name: a word that is neither a number nor "backup".');
  }
  expectKey(props.name, "A driver's name");
  expectWeight(props.weight);
  expectBoolean(props.backup, 'backup');
  if (props.work !== undefined) expectFunction(props.work, "A driver's work");
  return props;
}

export function expectWeight(weight: unknown): number {
  if (typeof weight === 'number' && weight >= 0 && weight <= Number.MAX_SAFE_INTEGER) return weight;
  return refuse("A driver's weight", 'a number from 0 to 2^53 - 1, never negative', weight);
}
