import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { duration, futureTime, pastTime } from '../../src/cli/input/values.ts';
import { formatTime } from '../../src/cli/output/format.ts';

process.env.TZ = 'America/New_York';
const [at, before] = [futureTime('--at'), pastTime('--before')];
const iso = (time) => new Date(time).toISOString().replace(':00.000Z', '');

test('every unambiguous spelling gives the same time, which is local unless it has a zone', () => {
  const spellings = [
    ...['2030-05-17 14:30', '2030-05-17T14:30:00', '2030/5/17 2:30 PM', '17.05.2030 14:30', '05/17/2030 2:30pm'],
    ...['17 May 2030 14:30', 'Friday, May 17th, 2030 at 2:30pm', '2030-05-17T18:30Z', '2030-05-17 20:30+02:00'],
    'Fri, 17 May 2030 18:30:00 GMT',
  ];
  for (const text of spellings) assert.equal(iso(at(text)), '2030-05-17T18:30', text);
  assert.equal(iso(before('2030-01-17')), '2030-01-17T05:00');
});

test('a time of day is the next one for --at, and the last one for --before', (t) => {
  t.mock.method(Date, 'now', () => Date.parse('2030-05-17T16:00Z'));
  assert.deepEqual(['9am', '13:00', 'tomorrow 13:00'].map(at).map(iso), [
    '2030-05-18T13:00',
    '2030-05-17T17:00',
    '2030-05-18T17:00',
  ]);
  assert.deepEqual(['13:00', '7d', '2 hours ago'].map(before).map(iso), [
    '2030-05-16T17:00',
    '2030-05-10T16:00',
    '2030-05-17T14:00',
  ]);
});

test('what is ambiguous or does not exist is refused with the fix', () => {
  const cases = {
    '01/02/2030': /2030-01-02 or 2030-02-01/,
    '01/02/30': /whole year/,
    '2030-02-30': /not a day of the calendar/,
    '2030-05-17 25:00': /no such time of day/,
    '2030-05-17 14:30 CST': /Write it like/,
    '2030-03-10 02:30': /clocks skip/,
    '2030-11-03 01:30': /05:30:00.000Z or .*06:30:00.000Z/,
    '5m': /Write it like/,
  };
  for (const [text, message] of Object.entries(cases)) assert.throws(() => at(text), message, text);
});

test('a time that the command has printed can be typed back', () => {
  const summer = fc.integer({ min: Date.UTC(2030, 3) / 1000, max: Date.UTC(2030, 9) / 1000 });
  fc.assert(
    fc.property(summer, (seconds) => at(formatTime(seconds * 1000)) === seconds * 1000),
    { seed: 1 },
  );
});

test('a duration needs a unit for each of its numbers', () => {
  const parse = duration('--delay');
  assert.deepEqual(['500ms', '1.5s', '1h 30m', '7d', '0'].map(parse), [500, 1500, 5_400_000, 604_800_000, 0]);
  for (const text of ['5', '1h30', '-5s', '5 apples', '1,5s', ''])
    assert.throws(() => parse(text), /with its unit/, text);
});

test('a capital M is refused where it could be minutes or months', () => {
  const delay = duration('--delay');
  for (const text of ['1M', '1.5 M', '1y6M', '1M2d']) {
    for (const parse of [delay, before]) assert.throws(() => parse(text), /minutes \(1m\) or days \(30d\)/, text);
  }
  assert.throws(() => before('3M ago'), /minutes or months/);
  assert.deepEqual(['1m', '1MIN', '1H30M', '5MS'].map(delay), [60_000, 60_000, 5_400_000, 5]);
});
