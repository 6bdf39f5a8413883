import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Home } from '../../src/home/home.ts';
import { listTasks } from '../../src/queue/listing.ts';
import { zeroCounts } from '../../src/queue/records.ts';
import { SqliteQueue } from '../../src/queue/sqlite/queue.ts';
import { claim } from '../../src/queue/transitions/claim.ts';
import { cancel } from '../../src/queue/transitions/conclude.ts';
import { dropUnusedEnvironments } from '../../src/queue/transitions/environments.ts';
import { finish, finishDead } from '../../src/queue/transitions/finish.ts';
import { handOver } from '../../src/queue/transitions/hand-over.ts';
import { nextOfAnyKind } from '../../src/queue/transitions/next.ts';
import { releaseDue } from '../../src/queue/transitions/place.ts';
import { doom, removeDoomed } from '../../src/queue/transitions/remove.ts';
import { reopen } from '../../src/queue/transitions/reopen.ts';
import { moveToGroup, setConcurrency, setPaused } from '../../src/queue/transitions/settings.ts';
import { lendSlot } from '../../src/queue/transitions/slots.ts';
import { submit } from '../../src/queue/transitions/submit.ts';
import { sandbox } from '../support/sandbox.js';
import { isFinal, Model } from './model.js';

const HOST = { id: 'local', name: 'here', defaultSlots: 2 };
const GROUPS = ['a', 'b'];
const holder = { pid: 1, birth: 'test' };
const FAILURE = { error: { name: 'Error', message: 'It broke.', stack: null, cause: null } };
const WEEK = 7 * 24 * 60 * 60 * 1000;

const sometimes = (arbitrary) => fc.oneof(fc.constant(undefined), arbitrary);
const seldom = (arbitrary) => fc.oneof(fc.constant(undefined), sometimes(arbitrary));
const group = fc.constantFrom(...GROUPS);
const pick = fc.nat(50);
const outcome = fc.constantFrom({}, {}, FAILURE, FAILURE, { ...FAILURE, permanent: true });
const draft = fc.record({
  priority: fc.integer({ min: 0, max: 2 }),
  group: sometimes(group),
  delay: seldom(fc.constantFrom(10, 100)),
  retry: sometimes(
    fc.record({ attempts: fc.integer({ min: 1, max: 3 }), delay: fc.constantFrom(0, 10), multiplier: fc.constant(2) }),
  ),
  repeat: seldom(fc.record({ every: fc.constantFrom(0, 30), times: fc.integer({ min: 1, max: 3 }) })),
  lock: sometimes(fc.constantFrom('x', 'y')),
  unique: seldom(fc.constantFrom('u', 'v')),
  after: seldom(fc.array(pick, { maxLength: 2 })),
  environment: fc.constantFrom('one', 'two'),
});
const step = (weight, name, ...args) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...args) });
const steps = fc.array(
  fc.oneof(
    step(5, 'submit', fc.array(draft, { minLength: 1, maxLength: 4 }), fc.boolean()),
    step(9, 'claim'),
    step(3, 'finish', pick, outcome),
    step(2, 'handOver', pick, outcome),
    step(1, 'crash', pick),
    step(1, 'cancel', pick),
    step(2, 'retry', pick),
    step(3, 'lend', pick, fc.array(pick, { maxLength: 4 })),
    step(1, 'pause', sometimes(group), fc.constantFrom(true, false, false)),
    step(2, 'limit', sometimes(group), fc.constantFrom(null, 1, 2)),
    step(1, 'move', pick, group),
    step(1, 'clean', pick),
    step(2, 'pass', fc.constantFrom(5, 10, 100)),
  ),
  { maxLength: 80, size: 'max' },
);

const choose = (list, index) => list[index % list.length];

/** Takes each step on a queue and on the model, and compares the two. */
class Trial {
  model = new Model(HOST.defaultSlots);
  #ids = 0;

  constructor(dir) {
    this.queue = new SqliteQueue(new Home({ home: dir, queue: '' }), HOST, () => this.model.now);
  }

  async submit(drafts, failTogether) {
    const specs = drafts.map(({ after = [], environment, ...options }) => ({
      ...options,
      name: 'task',
      work: { kind: 'module', file: '/job.js', export: 'default' },
      context: { workerKey: 'key', host: HOST.id, environment, cwd: '/', node: 'node' },
      after: this.#idsOf(after),
    }));
    const ids = specs.map(() => `t${++this.#ids}`);
    const receipt = await this.queue.write((tx) => submit(tx, { specs, ids, failTogether }));
    assert.deepEqual(receipt.ids, this.model.submit(specs, ids, failTogether));
  }

  async claim() {
    const task = await this.queue.write(function* (tx) {
      const next = yield* nextOfAnyKind(tx, () => true);
      return next && (yield* claim(tx, next, { holder }));
    });
    if (task) this.#started(task);
    else assert.deepEqual(this.model.startable(), []);
    return task;
  }

  finish(index, outcome) {
    return this.#withOne(this.model.running, index, async (task) => {
      const report = { id: task.id, claims: task.claims, outcome };
      const stale = await this.queue.write((tx) => finish(tx, { ...report, claims: task.claims - 1 }));
      const ended = await this.queue.write((tx) => finish(tx, report));
      assert.deepEqual([Boolean(stale), Boolean(ended)], [false, !task.stop]);
      if (ended) this.model.end(task, outcome);
    });
  }

  handOver(index, outcome) {
    return this.#withOne(this.model.running, index, async (task) => {
      const report = { id: task.id, claims: task.claims, outcome };
      const { isFinished, next } = await this.queue.write((tx) => handOver(tx, { report, holder, workerKey: 'key' }));
      assert.equal(isFinished, !task.stop);
      if (isFinished) this.model.end(task, outcome);
      if (next) this.#started(next.task);
    });
  }

  crash(index) {
    return this.#withOne(this.model.running, index, async (task) => {
      await this.queue.write((tx) => finishDead(tx, task, FAILURE));
      this.model.end(task, FAILURE);
    });
  }

  cancel(index) {
    return this.#withOne(this.model.tasks, index, async (task) => {
      const wasCancelled = await this.queue.write(function* (tx) {
        return yield* cancel(tx, yield* tx.task(task.id), { message: 'No.', signal: 'SIGTERM', grace: 0 });
      });
      assert.equal(wasCancelled, this.model.cancel(task));
    });
  }

  retry(index) {
    return this.#withOne(this.model.tasks, index, async (task) => {
      const retrier = { environment: 'one', host: HOST.id, node: 'node', nonce: 'n' };
      const reopened = this.queue.write((tx) => reopen(tx, task.id, retrier));
      await (this.model.retry(task) ? reopened : assert.rejects(reopened, /can't be retried/));
    });
  }

  lend(index, awaited) {
    return this.#withOne(this.model.running, index, async (task) => {
      const ids = this.#idsOf(awaited);
      await this.queue.write((tx) => lendSlot(tx, task, ids, task.awaits));
      task.awaits = ids;
    });
  }

  async pause(group, isPaused) {
    await this.queue.write((tx) => setPaused(tx, isPaused, group));
    this.model.paused[isPaused ? 'add' : 'delete'](group);
  }

  async limit(group, slots) {
    await this.queue.write((tx) => setConcurrency(tx, slots, group));
    this.model.setLimit(group, slots);
  }

  move(index, group) {
    return this.#withOne(this.model.tasks, index, async (task) => {
      await this.queue.write((tx) => moveToGroup(tx, task.id, group));
      this.model.move(task, group);
    });
  }

  clean(index) {
    return this.#withOne(this.model.tasks, index, async (task) => {
      for (const transition of [doom, removeDoomed]) await this.queue.write((tx) => transition(tx, [task.id]));
      this.model.clean(task);
    });
  }

  async pass(ms) {
    this.model.now += ms;
    await this.queue.write(releaseDue);
  }

  async compare() {
    const { tasks, totals } = this.model;
    const stored = await this.queue.read(function* (tx) {
      return { tasks: yield* listTasks(tx, { limit: 10_000 }), groups: yield* tx.scan('group'), ...tx.summary };
    });
    const state = ({ id, status, attempts, runAt, group }) => ({ id, status, attempts, runAt, group });
    assert.deepEqual(stored.tasks.map(state), tasks.map(state));
    for (const { attempts, retry } of stored.tasks) assert.ok(attempts <= (retry?.attempts ?? 1));
    assert.deepEqual(stored.totals, { ...stored.totals, ...totals });
    for (const [name, { current }] of [[undefined, stored], ...stored.groups]) {
      const counts = zeroCounts();
      for (const task of tasks) if (name === undefined || task.group === name) counts[task.status]++;
      assert.deepEqual(current, counts);
    }
  }

  async drain() {
    for (const group of [undefined, ...GROUPS]) await this.pause(group, false);
    for (let rounds = 0; !this.model.tasks.every(isFinal); rounds++) {
      assert.ok(rounds < 2000, 'a task is stranded');
      await this.pass(1000);
      while (await this.claim());
      while (this.model.running.length > 0) await (this.model.running[0].stop ? this.crash(0) : this.finish(0, {}));
    }
    await this.compare();
  }

  async expectNothingHeld() {
    await this.pass(WEEK);
    await this.queue.write((tx) => dropUnusedEnvironments(tx, 1000));
    await this.queue.read(function* (tx) {
      for (const kind of ['lock', 'unique', 'dependant', 'openGroup', 'environment', 'environmentExpiry']) {
        assert.deepEqual(yield* tx.scan(kind), [], kind);
      }
      for (const [, { busy, waiting }] of yield* tx.scan('group')) assert.deepEqual([busy, waiting], [0, 0]);
      const { lenders, openGroups, busy } = tx.summary;
      assert.deepEqual([lenders, openGroups, busy.filter(({ slots }) => slots !== 0)], [[], 0, []]);
    });
  }

  #started({ id, claims, claim }) {
    this.model.start(id, claim.slot.lender);
    this.model.find(id).claims = claims;
  }

  #idsOf(indexes) {
    const { tasks } = this.model;
    return tasks.length === 0 ? [] : [...new Set(indexes.map((index) => choose(tasks, index).id))];
  }

  async #withOne(tasks, index, use) {
    if (tasks.length > 0) await use(choose(tasks, index));
  }
}

test('any sequence of transitions agrees with the model, and drains to a queue that holds nothing', async (t) => {
  const box = await sandbox(t);
  let trials = 0;
  const agreesWithModel = fc.asyncProperty(steps, async (sequence) => {
    const trial = new Trial(box.path(`home-${++trials}`));
    try {
      for (const [name, ...args] of sequence) {
        await trial[name](...args);
        await trial.compare();
      }
      await trial.drain();
      await trial.expectNothingHeld();
    } finally {
      await trial.queue.close();
    }
  });
  await fc.assert(agreesWithModel, {
    seed: 20_261,
    numRuns: 150,
    includeErrorInReport: true,
    interruptAfterTimeLimit: 120_000,
  });
});
