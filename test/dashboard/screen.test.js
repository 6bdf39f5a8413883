import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { MAX_COLUMNS, MAX_LINES, Screen, textOf } from '../../src/dashboard/log/screen.ts';

function screenOf(...pieces) {
  const screen = new Screen();
  for (const piece of pieces) screen.write(piece);
  return screen;
}

test('a log reads as it would in a terminal', () => {
  const cases = {
    'one\r\ntwo\r\n': ['one', 'two', ''],
    '10%\r20%\r': ['20%'],
    'abcdef\rXY': ['XYcdef'],
    'abcdef\rXY\x1b[K': ['XY'],
    'spinning\x1b[2K\x1b[1Gdone': ['done'],
    'a: 1\nb: 1\n\x1b[2Aa: 2\nb: 2\n': ['a: 2', 'b: 2', ''],
    'ab\b\bc\tx': ['c\tx'],
    '\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07 \x1b[?25l\x1b(B\x07end': ['link end'],
  };
  for (const [log, lines] of Object.entries(cases)) assert.deepEqual(screenOf(log).lines.map(textOf), lines);
});

test('a style lasts over lines, until it is reset', () => {
  const spans = screenOf('\x1b[1;38;2;1;2;3ma\nb\x1b[mc').lines.flat();
  const bold = ['rgb(1, 2, 3)', 'bold'];
  assert.deepEqual(
    spans.map(({ style }) => [style.color, style.fontWeight]),
    [bold, bold, [undefined, undefined]],
  );
});

test('any log takes bounded room', () => {
  for (const log of ['x'.repeat(7_000_000), '\n'.repeat(10_000), '\x1b[31ma\x1b[32mb'.repeat(5000), '\x1b[999999Cx']) {
    const { lines } = screenOf(log);
    assert.ok(lines.length <= MAX_LINES);
    assert.ok(lines.every((line) => line.length <= 200 && textOf(line).length <= MAX_COLUMNS));
  }
});

test('it makes no difference where a log is cut into pieces', () => {
  const sequences = [
    '[31m',
    '[0m',
    '[7m',
    '[38;5;208m',
    '[38m',
    '[4:3m',
    '[>4m',
    '[K',
    '[A',
    '[3G',
    ']0;title\x07',
    '(B',
  ];
  const part = fc.constantFrom('a', 'é', '<b>', '\n', '\r', '\b', ...sequences.map((rest) => `\x1b${rest}`));
  const property = fc.property(fc.array(part, { size: 'medium' }), (parts) => {
    const log = parts.join('');
    assert.deepEqual(screenOf(...log).lines, screenOf(log).lines);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
