/**
 * Milliseconds since this process began: the same in every thread, and unmoved when the clock is set.
 * `performance.now()` would load a module, which costs each process a millisecond.
 */
export function steadyNow(): number {
  return process.uptime() * 1000;
}

/** By the system's clock. */
export function processBeganAt(): number {
  return Date.now() - steadyNow();
}
