// What a queue should do, written the plain way: one list of tasks that is searched at every question.
import assert from 'node:assert/strict';

const SHARED = undefined;
export const isFinal = ({ status }) => ['completed', 'failed', 'cancelled'].includes(status);
const hasFailed = (task) => task?.status === 'failed' || task?.status === 'cancelled';

export class Model {
  now = 1_000_000;
  tasks = [];
  totals = { completed: 0, failed: 0, cancelled: 0, retried: 0 };
  /** By group, and under `undefined` for the whole queue. */
  limits = new Map();
  paused = new Set();

  constructor(defaultSlots) {
    this.defaultSlots = defaultSlots;
  }

  get running() {
    return this.tasks.filter(({ status }) => status === 'processing');
  }

  find(id) {
    return this.tasks.find((task) => task.id === id);
  }

  submit(specs, ids, failTogether) {
    const dispatch = failTogether ? [] : undefined;
    return specs.map((spec, index) => {
      const twin = this.#holderOf(spec.unique);
      if (twin) return twin.id;
      const runAt = this.now + (spec.delay ?? 0);
      const task = { ...spec, id: ids[index], status: 'pending', attempts: 0, occurrences: 0, runAt, dispatch };
      this.tasks.push(task);
      dispatch?.push(task);
      if (task.after.some((id) => hasFailed(this.find(id)))) this.#conclude(task, 'cancelled');
      return task.id;
    });
  }

  /** Checks that this task may start now, in its own pool of slots or in the lender's slot, and starts it. */
  start(id, lenderId) {
    const task = this.find(id);
    const lender = this.find(lenderId);
    if (lender) {
      assert.ok(this.#couldBorrow(task, lender) && this.#neededBy(lender).has(task), `${id} may not borrow`);
    } else {
      assert.equal(id, this.#frontOf(this.#poolOf(task))?.id, 'the best ready task starts, in a free slot');
    }
    Object.assign(task, { status: 'processing', lender, pool: this.#poolOf(task), awaits: [] });
    if (++task.attempts === 1) task.startedAt = this.now;
  }

  /** The tasks that should start now, if no other does first. */
  startable() {
    const fronts = [SHARED, ...this.limits.keys()].map((pool) => this.#frontOf(pool));
    const borrowers = this.running.flatMap((lender) =>
      lender.awaits
        .map((id) => this.find(id))
        .filter((task) => task?.lock === undefined && this.#couldBorrow(task, lender)),
    );
    return [...fronts, ...borrowers].filter(Boolean).map(({ id }) => id);
  }

  end(task, { error, permanent }) {
    const borrower = this.running.find(({ lender }) => lender === task);
    if (borrower) Object.assign(borrower, { lender: task.lender, pool: task.pool });
    const { stop, retry, repeat, attempts } = task;
    task.stop = undefined;
    if (stop) return this.#conclude(task, 'cancelled');
    if (error && !permanent && attempts < (retry?.attempts ?? 1)) {
      this.#countRetry(task);
      return Object.assign(task, {
        status: 'retrying',
        runAt: this.now + retry.delay * retry.multiplier ** (attempts - 1),
      });
    }
    if (repeat && ++task.occurrences < repeat.times && !permanent) {
      return Object.assign(task, {
        status: 'pending',
        attempts: 0,
        runAt: Math.max(this.now, task.startedAt + repeat.every),
      });
    }
    this.#conclude(task, error ? 'failed' : 'completed');
    if (error) for (const sibling of task.dispatch ?? []) this.cancel(sibling);
  }

  cancel(task) {
    if (isFinal(task)) return false;
    if (task.status === 'processing') task.stop = true;
    else this.#conclude(task, 'cancelled');
    return true;
  }

  retry(task) {
    if (!hasFailed(task) || this.#holderOf(task.unique) || task.after.some((id) => hasFailed(this.find(id))))
      return false;
    this.#countRetry(task);
    Object.assign(task, { status: 'pending', attempts: 0, runAt: this.now, dispatch: undefined });
    if (task.repeat) task.occurrences = Math.min(task.occurrences, task.repeat.times - 1);
    return true;
  }

  setLimit(group, slots) {
    const hadLimit = this.limits.has(group);
    if (slots === null) this.limits.delete(group);
    else this.limits.set(group, slots);
    if (group === undefined || hadLimit === this.limits.has(group)) return;
    for (const task of this.running) if (task.group === group) task.pool = this.#poolOf(task);
  }

  move(task, group) {
    task.group = group;
    task.pool = this.#poolOf(task);
  }

  clean(task) {
    if (isFinal(task)) this.tasks.splice(this.tasks.indexOf(task), 1);
  }

  #conclude(task, status) {
    task.status = status;
    this.totals[status]++;
    if (status === 'completed') return;
    for (const other of this.tasks) if (other.after.includes(task.id)) this.cancel(other);
  }

  #countRetry(task) {
    if (!task.wasRetried) this.totals.retried++;
    task.wasRetried = true;
  }

  #holderOf(unique) {
    return unique && this.tasks.find((task) => task.unique === unique && !isFinal(task));
  }

  #poolOf({ group }) {
    return this.limits.has(group) ? group : SHARED;
  }

  #isReady(task) {
    return (
      ['pending', 'retrying'].includes(task.status) &&
      task.runAt <= this.now &&
      ![undefined, task.group].some((group) => this.paused.has(group)) &&
      task.after.every((id) => (this.find(id)?.status ?? 'completed') === 'completed') &&
      !(task.lock && this.running.some(({ lock }) => lock === task.lock))
    );
  }

  #frontOf(pool) {
    const busy = this.running.filter((task) => !task.lender && task.pool === pool).length;
    if (busy >= (this.limits.get(pool) ?? this.defaultSlots)) return undefined;
    const ready = this.tasks.filter((task) => this.#isReady(task) && this.#poolOf(task) === pool);
    return ready.sort((a, b) => b.priority - a.priority)[0];
  }

  #couldBorrow(task, lender) {
    let owner = lender;
    while (owner.lender) owner = owner.lender;
    const isLent = this.running.some((other) => other.lender === lender);
    return task && !isLent && this.#isReady(task) && [SHARED, owner.pool].includes(this.#poolOf(task));
  }

  #neededBy(lender) {
    const needed = new Set(lender.awaits.map((id) => this.find(id)));
    for (const task of needed) {
      if (!task) continue;
      const ids = task.status === 'processing' ? task.awaits : task.after;
      for (const other of this.tasks)
        if (ids.includes(other.id) || (task.lock && other.lock === task.lock)) needed.add(other);
    }
    return needed;
  }
}
