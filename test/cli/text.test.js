import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { splitWords } from '../../src/cli/completion/answer.ts';
import { formatBar, formatRelative } from '../../src/cli/output/format.ts';
import { renderTable } from '../../src/cli/output/table.ts';
import { escapeJson, widthOf } from '../../src/cli/output/text.ts';
import { formatDuration } from '../../src/common/format-duration.ts';
import { quoteForShell } from '../../src/common/shell.ts';

const SEEDED = { seed: 1, numRuns: 300 };
const text = fc.string({ unit: fc.constantFrom(...'a \'"\\$\n\t\x1b\x9b\u202eé写😀'), maxLength: 60 });

test('a table holds no control characters, and fits its terminal', () => {
  const columns = [
    { title: 'A', minWidth: 4 },
    { title: 'B', dropOrder: 1 },
    { title: 'C', minWidth: 4 },
  ];
  const rows = fc.array(fc.tuple(text, text, text), { maxLength: 4 });
  fc.assert(
    fc.property(rows, fc.integer({ min: 10, max: 120 }), (cells, width) =>
      renderTable(columns, cells, { columns: width }).every(
        (line) => widthOf(line) <= width && !/[\p{Cc}\u202e]/u.test(line),
      ),
    ),
    SEEDED,
  );
});

test('escaped JSON is the same value', () => {
  fc.assert(
    fc.property(text, (value) => JSON.parse(escapeJson(JSON.stringify(value))) === value),
    SEEDED,
  );
});

test('quoted words split back into themselves', () => {
  const words = fc.array(text, { minLength: 1 });
  fc.assert(
    fc.property(words, (given) => assert.deepEqual(splitWords(given.map(quoteForShell).join(' ')), given)),
    SEEDED,
  );
});

test('times and bars never round up', () => {
  assert.deepEqual([999, 1590, 59_999, 3_600_000, 93_784_000].map(formatDuration), [
    '999ms',
    '1.5s',
    '59s',
    '1h',
    '1d 2h',
  ]);
  assert.deepEqual(
    [-119_000, 500, 7_200_000].map((time) => formatRelative(time, 0)),
    ['1m ago', 'now', 'in 2h'],
  );
  assert.equal(formatBar(99.9), '█████████░  99%');
});
