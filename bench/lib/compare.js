import { median } from './figures.js';
import { MissingTool } from './tools.js';

/**
 * Measures each side once a round, and gives each side's median. A side gives a number, or an object of numbers.
 * The sides take turns to go first. One whose program is missing gives that error in place of a figure.
 */
export async function sideBySide(rounds, sides) {
  const names = Object.keys(sides);
  const taken = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const offset of names.keys()) {
      const name = names[(round + offset) % names.length];
      taken[name].push(await unlessToolIsMissing(sides[name]));
    }
  }
  return mapValues(taken, medianOf);
}

export async function unlessToolIsMissing(action) {
  try {
    return await action();
  } catch (error) {
    if (error instanceof MissingTool) return error;
    throw error;
  }
}

function medianOf(figures) {
  const [first] = figures;
  if (first instanceof MissingTool) return first;
  if (typeof first === 'number') return median(figures);
  return mapValues(first, (_, key) => median(figures.map((figure) => figure[key])));
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}
