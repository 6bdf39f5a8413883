import type { FastifyRequest } from 'fastify';
import { expectOptions, refuse } from '../../common/expect.ts';

const SECRET_PARAMETERS = ['secret', 'token'];

/** The request's parameters, which must be among `names`. An empty one counts as absent, as forms send them. */
export function readQuery<Name extends string>(request: FastifyRequest, names: Name[]): Partial<Record<Name, string>> {
  const given = { ...(request.query as Record<string, string | string[]>) };
  expectOptions(given, [...names, ...SECRET_PARAMETERS], 'parameter');
  const query: Partial<Record<Name, string>> = {};
  for (const name of names) {
    const value = given[name];
    if (Array.isArray(value)) refuse(labelOf(name), 'given once', value);
    if (value) query[name] = value;
  }
  return query;
}

interface Bounds {
  min?: number;
  max?: number;
}

export function wholeNumber(name: string, text: string | undefined, { min = 0, max }: Bounds = {}): number | undefined {
  if (text === undefined) return undefined;
  const number = /^\d{1,15}$/.test(text) ? Number(text) : Number.NaN;
  if (number >= min && number <= (max ?? number)) return number;
  return refuse(labelOf(name), `a whole number from ${min} ${max === undefined ? 'up' : `to ${max}`}`, text);
}

export function oneOf<Choice extends string>(name: string, text: string, choices: readonly Choice[]): Choice {
  return choices.find((choice) => choice === text) ?? refuse(labelOf(name), `one of ${choices.join(', ')}`, text);
}

/** How many items a list may have at once. */
export function pageSize(text: string | undefined): number {
  return wholeNumber('limit', text, { min: 1, max: 10_000 }) ?? 100;
}

const labelOf = (name: string): string => `The parameter "${name}"`;
