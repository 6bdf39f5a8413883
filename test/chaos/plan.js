// What a run submits. A unit is one call of the library, and holds one task or several. A task's key is also its name.

const LOCKS = ['lock-a', 'lock-b', 'lock-c'];
/** The groups with slots of their own. */
export const GROUP_LIMITS = { narrow: 1, wide: 3 };

/** A worker changes its way of committing after some dozens of empty tasks, so trouble starts later than that. */
const QUIET_START = 80;
const STREAK_SHARE = 0.5;
const UNITS_FOR_A_CONTEST = 20;

export class Planner {
  units = [];
  #random;
  #handlers;
  #longestStreak;
  #tasks = 0;
  #inStreaks = 0;

  constructor(random, { handlers, total }) {
    this.#random = random;
    this.#handlers = handlers;
    this.#longestStreak = Math.max(2 * QUIET_START, Math.min(1200, Math.round(total * STREAK_SHARE)));
  }

  nextUnit() {
    const isStreak = this.#inStreaks < STREAK_SHARE * this.#tasks && this.#random.chance(0.2);
    if (this.units.length % UNITS_FOR_A_CONTEST === 0) this.units.push(this.#contest());
    else this.units.push(isStreak ? this.#streak() : this.#mixedUnit());
    return this.units.at(-1);
  }

  #mixedUnit() {
    const random = this.#random;
    const call = random.weighted({ execute: 8, run: 2, batch: 4, group: 3, chain: 1 });
    const count = call === 'execute' || call === 'run' ? 1 : random.between(2, call === 'chain' ? 3 : 10);
    const tasks = Array.from({ length: count }, () => this.#mixedTask(call));
    if (call !== 'group') return { call, tasks };

    const group = random.pick([...Object.keys(GROUP_LIMITS), 'unlimited']);
    for (const task of tasks) task.group = group;
    return { call, tasks, group, allowsFailures: random.chance(0.7) };
  }

  /** Commands that would all start at once, if it were not for their lock. */
  #contest() {
    const traits = { kind: 'command', attempts: 1, priority: 20, steps: 8, lock: this.#random.pick(LOCKS) };
    return { call: 'batch', tasks: Array.from({ length: 3 }, () => this.#add(traits)) };
  }

  /** One long batch of tasks that do nothing but leave their evidence. */
  #streak() {
    const random = this.#random;
    const length = random.between(2 * QUIET_START, this.#longestStreak);
    const attempts = random.pick([1, 1, 3]);
    this.#inStreaks += length;
    const tasks = Array.from({ length }, (_, index) => {
      const isDoomed = index % (2 * QUIET_START) === QUIET_START;
      const trouble = isDoomed ? random.weighted({ summons: 3, dies: 1, throws: 1 }) : undefined;
      return this.#add({ kind: 'empty', attempts, trouble });
    });
    return { call: 'batch', tasks };
  }

  #mixedTask(call) {
    const random = this.#random;
    const kind = random.weighted({ module: 5, command: 3, http: 2 });
    const task = { kind, attempts: random.pick([1, 1, 2, 3]), priority: random.pick([5, 10, 10, 20]) };
    task.steps = random.chance(0.1) ? random.between(5, 15) : random.between(0, 2);
    if (random.chance(0.4)) task.handler = random.pick(this.#handlers);
    if (random.chance(0.05)) task.delay = random.between(1, 500);
    if (kind !== 'http' && random.chance(0.2)) task.lock = random.pick(LOCKS);
    if (kind === 'module' && call !== 'run' && random.chance(0.03)) task.isolate = true;
    if (random.chance(0.12)) {
      const troubles = { http: {}, command: { hangs: 1 }, module: { hangs: 1, dies: 1, exits: 1 } }[kind];
      task.trouble = random.weighted({ throws: 8, ...troubles });
      task.recovers = task.trouble !== 'hangs' && random.chance(0.5);
    }
    return this.#add(task);
  }

  #add(traits) {
    return { key: `t${this.#tasks++}`, ...traits };
  }
}
