import type { DriverDefinition } from './driver-definition.ts';

/** The drivers that a run tries, in order, each once. */
export function lineUp(drivers: DriverDefinition[], named: DriverDefinition | undefined): Set<DriverDefinition> {
  const now = Date.now();
  const candidates = drivers.filter((driver) => driver.weight > 0 || driver.backup);
  const awake = candidates.filter((driver) => !driver.isRestingAt(now));
  const preferred = awake.length > 0 ? awake : candidates;

  const first = named ?? drawByWeight(preferred);
  // A resting backup goes last: it is a poor bet, but better than giving up.
  const backups = [...preferred, ...candidates].filter((driver) => driver.backup);
  const lastResort = awake.length > 0 || named ? [] : candidates;
  return new Set([...(first ? [first] : []), ...backups, ...lastResort]);
}

function drawByWeight(drivers: DriverDefinition[]): DriverDefinition | undefined {
  const weighted = drivers.filter((driver) => driver.weight > 0);
  let ticket = Math.random() * weighted.reduce((total, driver) => total + driver.weight, 0);
  for (const driver of weighted) {
    ticket -= driver.weight;
    if (ticket < 0) return driver;
  }
  // Rounding can carry the ticket just past the end.
  return weighted.at(-1);
}
