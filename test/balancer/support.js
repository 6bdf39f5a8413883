import { Balancer } from 'taskfork';

export const succeed = (driver) => driver.success();
export const fail = (driver) => driver.failure();

export function echo(driver, data) {
  driver.success();
  return data;
}

/** A task with a driver for each `config: work`. */
export function taskWith(drivers) {
  return Balancer.task('test', (task) => {
    for (const [config, work] of Object.entries(drivers)) task.driver(config, work);
  });
}

/** Runs the task, and gives the names of the drivers that ran. */
export async function tried(task, options) {
  const { logs } = await task.run(options);
  return logs.map((entry) => entry.driver);
}

export const refusal = (message) => ({ name: 'InvalidInputError', message });

/** A promise with its `open` and `break` on the outside. */
export function gate() {
  const controls = {};
  const opened = new Promise((resolve, reject) => Object.assign(controls, { open: resolve, break: reject }));
  return { opened, ...controls };
}

/** Makes Math.random a seeded generator (Park-Miller) until the test ends. */
export function seedRandom(t, seed) {
  const { random } = Math;
  let state = seed;
  Math.random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  t.after(() => {
    Math.random = random;
  });
}
