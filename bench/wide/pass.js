// What is not timed tends to stay slow, so this times every feature, at two sizes to show how its cost grows.
import { unlessToolIsMissing } from '../lib/compare.js';
import { formatFigure, printTable } from '../lib/report.js';
import { MissingTool } from '../lib/tools.js';
import { cliCases } from './cli.js';
import { httpCases } from './http.js';
import { libraryCases } from './library-cases.js';

/** Each is `{ name, unit, sizes, measure }`, and `measure(size)` gives milliseconds. */
const CASES = [...libraryCases, ...cliCases, ...httpCases];
const QUICK_SIZES = [2];

const METHOD = `Each figure is one run in a new home. Cases of the library and of HTTP are timed in warm processes, and a command
from its fork to its exit. Growth is the cost of one unit at the large size over that at the small: above 1, the cost
grows faster than the job.`;

async function cellsOf({ unit, measure }, sizes) {
  const costs = [];
  const cells = [];
  for (const size of sizes) {
    const ms = await unlessToolIsMissing(() => measure(size));
    if (ms instanceof MissingTool) return [ms.message];
    costs.push(ms / size);
    cells.push(formatFigure(size, unit), formatFigure(ms, 'ms'));
  }
  const [small, large] = costs;
  return large ? [...cells, formatFigure(large, 'ms'), `${(large / small).toFixed(2)}×`] : cells;
}

export async function runWidePass({ words, quick, onError }) {
  const isChosen = ({ name }) => words.some((word) => name.toLowerCase().includes(word.toLowerCase()));
  const chosen = words.length > 0 ? CASES.filter(isChosen) : CASES;
  if (chosen.length === 0)
    return onError(`No case has ${words.join(' or ')} in its name. Leave the words out to run all.`);

  const rows = [];
  for (const [index, wideCase] of chosen.entries()) {
    console.error(`${index + 1} of ${chosen.length}: ${wideCase.name}`);
    const cells = await cellsOf(wideCase, quick ? QUICK_SIZES : wideCase.sizes).catch(onError);
    rows.push([wideCase.name, ...(cells ?? ['failed'])]);
  }
  printTable(['Case', 'Small', 'Time', 'Large', 'Time', 'For each', 'Growth'], rows);
  console.log(`\n${METHOD}`);
}
