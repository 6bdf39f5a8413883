import { speedRatio } from './targets.js';
import { MissingTool } from './tools.js';

const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

export function formatFigure(value, unit = '') {
  return `${digits.format(value)}${/^\w/.test(unit) ? ' ' : ''}${unit}`;
}

export function printTable(header, rows) {
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column]?.length ?? 0)));
  for (const cells of [header, widths.map((width) => '-'.repeat(width)), ...rows]) {
    console.log(`| ${widths.map((width, column) => (cells[column] ?? '').padEnd(width)).join(' | ')} |`);
  }
}

export function printRows(results, { quick }) {
  const cells = results.flatMap(({ number, title, lines, problem }) =>
    problem ? [[number, title, 'not measured']] : lines.map((line) => [number, ...cellsOf(line, quick)]),
  );
  printTable(['#', 'Work', 'taskfork', 'Beside', 'Its figure', 'Ratio', 'Target', 'Met'], cells);
  console.log();
  for (const { number, title, method, lines, problem } of results) {
    console.log(`${number}. **${title}.** ${method.replace(/\s+/g, ' ')}`);
    const missing = lines.filter(({ theirs }) => theirs instanceof MissingTool).map(({ theirs }) => theirs.message);
    for (const message of new Set(problem ? [problem] : missing)) console.log(`    - Not measured: ${message}`);
  }
}

function cellsOf(line, quick) {
  const { what, unit, ours, peer, theirs, target } = line;
  const start = [what, formatFigure(ours, unit), peer];
  if (theirs instanceof MissingTool) return [...start, 'not measured', '', target?.text];
  const compared =
    theirs === undefined
      ? ['', '']
      : [formatFigure(theirs, unit), `${(target?.ratioOf ?? speedRatio)(line).toFixed(2)}×`];
  const verdict = target && !quick ? (target.isMet(line) ? 'yes' : 'NO') : '';
  return [...start, ...compared, target?.text, verdict];
}
