// Measures taskfork beside its peers, and prints a table in Markdown.
import { readdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { useScratchFolder } from '../test/support/scratch.js';
import { describeMachine } from './lib/machine.js';
import { printRows } from './lib/report.js';
import { installPeers, MissingTool } from './lib/tools.js';

const USAGE = `Usage: npm run bench -- [ROW…] [--quick]
       npm run bench -- wide [WORD…] [--quick]

  ROW      the number of a row; all of them unless given
  wide     times each feature at a small and a large size; with WORDs, the cases whose names hold one
  --quick  tiny sizes, which show that the benchmark works and nothing about speed`;

const ROW_FILES = new Map(
  readdirSync(new URL('rows', import.meta.url))
    .sort()
    .map((name) => [String(Number.parseInt(name, 10)), `./rows/${name}`]),
);

function readArguments() {
  try {
    const options = { quick: { type: 'boolean', default: false }, help: { type: 'boolean' } };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const unknown = positionals[0] === 'wide' ? undefined : positionals.find((number) => !ROW_FILES.has(number));
    if (unknown) throw new Error(`There is no row "${unknown}". The rows are ${[...ROW_FILES.keys()].join(', ')}.`);
    return { ...values, names: positionals };
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    process.exit(2);
  }
}

async function measureRow(number, quick) {
  const row = await import(ROW_FILES.get(number));
  const sizes = quick ? row.sizes.quick : row.sizes.full;
  const startedAt = performance.now();
  const result = { number, title: row.title, method: row.method(sizes), lines: [] };
  try {
    result.lines = await row.measure(sizes);
  } catch (error) {
    result.problem = error.message.split('\n')[0];
    if (!(error instanceof MissingTool)) fail(error);
  }
  console.error(`Row ${number} took ${Math.round((performance.now() - startedAt) / 1000)} s`);
  return result;
}

function fail(error) {
  console.error(error);
  process.exitCode = 1;
}

const { quick, help, names } = readArguments();
if (help) {
  console.log(USAGE);
  process.exit(0);
}
if (names[0] !== 'wide') installPeers();

// The certificates add tens of milliseconds to each start of Node, and the rest would replace default settings.
for (const name of Object.keys(process.env)) {
  if (/^(NODE_EXTRA_CA_CERTS$|NODE_OPTIONS$|TASKFORK_|PARALLEL|PM2_|PUEUE_|TS_)/.test(name)) delete process.env[name];
}
console.log(`${describeMachine(useScratchFolder('bench'))}\n`);
if (quick) console.log('These are tiny sizes: the figures say nothing about speed.\n');

if (names[0] === 'wide') {
  const { runWidePass } = await import('./wide/pass.js');
  await runWidePass({ words: names.slice(1), quick, onError: fail });
} else {
  const results = [];
  for (const number of names.length > 0 ? names : ROW_FILES.keys()) results.push(await measureRow(number, quick));
  printRows(results, { quick });
}
process.exit();
