import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { skipWithoutMongo } from '../support/mongod.js';

const USAGE = `Usage: npm run chaos -- [options]

  --seed N      fixes the tasks, and the draws for kills and cancels, though not their timing (a new one unless given)
  --tasks N     the least number of tasks (20000)
  --kills N     the least number of kills; more tasks are added until it is reached (one for every 40 tasks)
  --queue NAME  sqlite, or mongo on a mongod of its own (sqlite)
  --hosts N     how many homes share the mongo queue (3)`;

function wholeNumber(values, name, fallback, least = 0) {
  const text = values[name] ?? String(fallback);
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`--${name} must be a whole number from ${least}, but it is "${text}".`);
}

function parseFlags() {
  const options = Object.fromEntries(
    ['seed', 'tasks', 'kills', 'queue', 'hosts'].map((name) => [name, { type: 'string' }]),
  );
  const { values } = parseArgs({ options });
  const { queue = 'sqlite' } = values;
  if (queue !== 'sqlite' && queue !== 'mongo')
    throw new Error(`--queue must be sqlite or mongo, but it is "${queue}".`);
  if (queue === 'mongo' && skipWithoutMongo) throw new Error(`--queue mongo ${skipWithoutMongo}.`);
  if (queue === 'sqlite' && values.hosts) throw new Error('--hosts needs --queue mongo.');
  const tasks = wholeNumber(values, 'tasks', 20_000, 1);
  return {
    queue,
    tasks,
    seed: wholeNumber(values, 'seed', randomInt(1e6)),
    kills: wholeNumber(values, 'kills', Math.ceil(tasks / 40)),
    hosts: wholeNumber(values, 'hosts', queue === 'mongo' ? 3 : 1, 1),
  };
}

export function readFlags() {
  try {
    return parseFlags();
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    process.exit(2);
  }
}
