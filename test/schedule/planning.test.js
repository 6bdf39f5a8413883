import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { keepUntilReported } from '../../src/schedule/pruning.ts';
import { iso, simulation } from './support.js';

const EVERY_MINUTE = { cronExpression: '* * * * *' };
const newYork = { timezone: 'America/New_York' };

for (const [cronExpression, from, expected] of [
  ['30 2 * * *', '2027-03-13', ['03-13T07:30', '03-14T07:00', '03-15T06:30']],
  ['30 1 * * *', '2027-03-13', ['03-13T06:30', '03-14T06:30', '03-15T05:30']],
  ['30 2 * * *', '2027-11-06', ['11-06T06:30', '11-07T07:30', '11-08T07:30']],
  ['30 1 * * *', '2027-11-06', ['11-06T05:30', '11-07T05:30', '11-08T06:30']],
  ['0,30 1 7 * *', '2027-11-06', ['11-07T05:00', '11-07T05:30']],
]) {
  test(`${cronExpression} runs once a day across New York's clock change after ${from}`, async (t) => {
    const world = await simulation(t, from);
    await world.start({ job: { cronExpression } }, newYork);
    const times = await world.runUntil(iso(Date.parse(from) + 3 * 86_400_000));
    assert.deepEqual(
      times,
      expected.map((time) => `2027-${time}:00Z`),
    );
  });
}

for (const day of ['2027-03-14', '2027-11-07']) {
  test(`an interval keeps its pace on ${day}`, async (t) => {
    const world = await simulation(t, `${day}T04:01Z`);
    await world.start({ job: { cronExpression: '*/20 * * * *' } }, newYork);
    const expected = Array.from({ length: 15 }, (_, index) => iso(Date.parse(`${day}T04:20Z`) + index * 1_200_000));
    assert.deepEqual(await world.runUntil(`${day}T09:00Z`), expected);
  });
}

for (const [cronExpression, day, hours] of [
  ['0 */2 * * *', '2027-03-14', [5, 7, 8, 10]],
  ['0 */2 * * *', '2027-11-07', [4, 7, 9]],
  ['0 0 1-23/2 * * *', '2027-03-14', [4, 6, 7, 9]],
  ['0 0 1-23/2 * * *', '2027-11-07', [5, 8, 10]],
  ['0 */1 * * *', '2027-11-07', [4, 5, 6, 7, 8, 9, 10]],
]) {
  test(`the step in ${cronExpression} skips and doubles no run on ${day}`, async (t) => {
    const world = await simulation(t, `${day}T03:30Z`);
    await world.start({ job: { cronExpression } }, newYork);
    const expected = hours.map((hour) => iso(Date.parse(day) + hour * 3_600_000));
    assert.deepEqual(await world.runUntil(`${day}T10:00Z`), expected);
  });
}

test('ten hours of sleep under an every-minute schedule give one run on waking', async (t) => {
  const world = await simulation(t, '2027-05-01T00:00:30Z');
  await world.start({ job: EVERY_MINUTE });
  assert.deepEqual(await world.wakeAt('2027-05-01T10:00:20Z'), ['2027-05-01T10:00:00Z']);
  assert.deepEqual(await world.runUntil('2027-05-01T10:01:30Z'), ['2027-05-01T10:01:00Z']);
});

for (const [missed, wakeAt, runs] of [
  ['once', '2027-05-04T12:00:00Z', 1],
  ['skip', '2027-05-04T12:00:00Z', 0],
  ['skip', '2027-05-01T03:01:30Z', 1],
  ['skip', '2027-05-01T03:01:31Z', 0],
  ['skip', '2027-05-04T03:00:10Z', 1],
]) {
  test(`with missed: ${missed}, a 03:00 task that wakes at ${wakeAt} has ${runs} late runs`, async (t) => {
    const world = await simulation(t, '2027-05-01');
    await world.start({ job: { cronExpression: '0 3 * * *', missed } });
    assert.equal((await world.wakeAt(wakeAt)).length, runs);
  });
}

test('runs stay within firstExecution and lastExecution, both included, in the task’s zone', async (t) => {
  const world = await simulation(t, '2027-01-20');
  const bounds = { firstExecution: '2027-02-01', lastExecution: '2027-02-02 12:00', timezone: 'Europe/Berlin' };
  await world.start({ job: { cronExpression: '0 0,12 * * *', ...bounds } });
  assert.deepEqual(
    await world.runUntil('2027-03-01'),
    ['01-31T23', '02-01T11', '02-01T23', '02-02T11'].map((time) => `2027-${time}:00:00Z`),
  );
});

test('a missed occurrence gets no late run after lastExecution', async (t) => {
  const world = await simulation(t, '2027-05-01');
  await world.start({ job: { cronExpression: '0 3 * * *', lastExecution: '2027-05-02' } });
  assert.deepEqual(await world.wakeAt('2027-06-01'), []);
});

test('a one-off task runs once, and again only for a new firstExecution', async (t) => {
  const world = await simulation(t, '2027-05-01');
  await world.start({ now: {}, later: { firstExecution: '2027-05-02' } });
  assert.deepEqual(await world.runUntil('2027-05-03'), ['2027-05-01T00:00:00Z', '2027-05-02T00:00:00Z']);
  await world.start({ later: { firstExecution: '2027-05-02', shell: 'edited', lastExecution: '2028-01-01' } });
  await world.start({ now: { timezone: 'Asia/Tokyo' }, later: { firstExecution: '2027-05-05' } });
  assert.deepEqual(await world.runUntil('2027-06-01'), ['2027-05-05T00:00:00Z']);
});

test('a one-off task that has lost its runs is still spent when it comes back much later', async (t) => {
  const world = await simulation(t, '2027-05-01');
  const settings = { keepRemovedTasksInTaskExecutionHistory: false };
  await world.start({ job: {} }, settings);
  assert.equal((await world.runUntil('2027-06-01')).length, 1);
  await world.start({}, settings);
  await world.start({ job: {} }, settings);
  assert.deepEqual(await world.runUntil('2027-07-01'), []);
});

test('an occurrence waits for the previous run, and nothing is due meanwhile', async (t) => {
  const world = await simulation(t, '2027-05-01T00:00:30Z');
  await world.start({ job: EVERY_MINUTE });
  for (const time of ['00:01', '00:02', '00:30']) {
    world.now = Date.parse(`2027-05-01T${time}Z`);
    await world.plan();
  }
  assert.deepEqual(await world.site.queue.read((tx) => tx.scan('scheduleDue')), []);
  assert.deepEqual(await world.finish(), ['2027-05-01T00:01:00Z']);
  assert.deepEqual(await world.wakeAt('2027-05-01T00:30:10Z'), ['2027-05-01T00:30:00Z']);
});

test('a new expression takes effect from now, and repeats no occurrence', async (t) => {
  const world = await simulation(t, '2027-05-01T00:00:30Z');
  await world.start({ job: EVERY_MINUTE });
  await world.runUntil('2027-05-01T00:02Z');
  await world.start({ job: { cronExpression: '*/2 * * * *' } });
  assert.deepEqual(await world.runUntil('2027-05-01T00:05Z'), ['2027-05-01T00:04:00Z']);
});

test('pruning keeps the newest runs, the newest success and the newest failure', async (t) => {
  const world = await simulation(t, '2027-05-01T00:00:30Z');
  await world.start({ job: EVERY_MINUTE }, { keepTaskExecutionHistory: 2 });
  await world.runUntil('2027-05-01T00:02Z', 'failed');
  await world.runUntil('2027-05-01T00:04Z', 'completed');
  await world.runUntil('2027-05-01T00:09Z', 'cancelled');
  assert.deepEqual(
    (await world.tasks()).map(({ status, runAt }) => `${new Date(runAt).getUTCMinutes()} ${status}`),
    ['2 failed', '4 completed', '8 cancelled', '9 cancelled'],
  );
  const [[, { runs }]] = await world.site.queue.read((tx) => tx.scan('schedule'));
  assert.equal(runs.length, 4);
});

for (const keeps of [true, false]) {
  test(`a removed task stops, and ${keeps ? 'keeps' : 'loses'} its runs`, async (t) => {
    const world = await simulation(t, '2027-05-01T00:00:30Z');
    await world.start({ job: EVERY_MINUTE });
    await world.runUntil('2027-05-01T00:02Z');
    await world.start({}, { keepRemovedTasksInTaskExecutionHistory: keeps });
    assert.deepEqual(await world.runUntil('2027-05-02'), []);
    assert.equal((await world.tasks()).length, keeps ? 2 : 0);
    await world.start({}, { keepRemovedTasksInTaskExecutionHistory: keeps });
    assert.equal((await world.site.queue.read((tx) => tx.scan('schedule'))).length, keeps ? 1 : 0);
  });
}

test('an occurrence does not run again when its task leaves the file, loses its runs and is back at once', async (t) => {
  const world = await simulation(t, '2027-05-01T00:00:30Z');
  await world.start({ job: EVERY_MINUTE });
  await world.runUntil('2027-05-01T00:01Z');
  await world.start({}, { keepRemovedTasksInTaskExecutionHistory: false });
  await world.start({ job: EVERY_MINUTE });
  assert.deepEqual(await world.runUntil('2027-05-01T00:02Z'), ['2027-05-01T00:02:00Z']);
});

test('however planning, reloads and ends of runs interleave, each occurrence on time runs once, in order', async (t) => {
  const steps = fc.array(fc.tuple(fc.integer({ min: 0, max: 4000 }), fc.constantFrom('plan', 'finish', 'reload')), {
    maxLength: 20,
    size: 'max',
  });
  const tasks = { job: { cronExpression: '*/5 * * * * *' } };
  const property = fc.asyncProperty(steps, async (actions) => {
    const world = await simulation(t, '2027-05-01');
    const start = world.now;
    await world.start(tasks);
    const times = [];
    for (const [waitMs, action] of actions) {
      world.now += waitMs;
      if (action === 'finish') times.push(...(await world.finish()));
      else await (action === 'plan' ? world.plan() : world.start(tasks));
      assert.ok((await world.tasks(['pending'])).length <= 1);
    }
    times.push(...(await world.finish()), ...(await world.runUntil(iso(world.now))));
    const count = Math.floor((world.now - start) / 5000) + 1;
    assert.deepEqual(
      times,
      Array.from({ length: count }, (_, index) => iso(start + index * 5000)),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test('a run whose caller was killed before it could report it is pruned ten minutes after its end', async (t) => {
  const simulated = await simulation(t, '2030-01-01T00:00:30Z');
  await simulated.start({ job: { cronExpression: '* * * * *' } }, { keepTaskExecutionHistory: 1 });
  await simulated.runUntil('2030-01-01T00:01:00Z');
  await simulated.site.queue.write(function* (tx) {
    const [[key, { runs }]] = yield* tx.scan('schedule');
    yield* keepUntilReported(tx, key, runs[0]);
  });
  await simulated.runUntil('2030-01-01T00:11:00Z');
  assert.equal((await simulated.tasks()).length, 2);
  await simulated.runUntil('2030-01-01T00:12:00Z');
  assert.equal((await simulated.tasks()).length, 1);
});
