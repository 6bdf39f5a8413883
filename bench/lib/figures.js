/** Milliseconds on a clock that all the processes of a machine share. */
export const now = () => Number(process.hrtime.bigint()) / 1e6;

export const perSecond = (count, ms) => (1000 * count) / ms;

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export function percentile(values, fraction) {
  return values.toSorted((a, b) => a - b)[Math.ceil(fraction * values.length) - 1];
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** How many milliseconds the action takes. */
export async function timeOf(action) {
  const startedAt = now();
  await action();
  return now() - startedAt;
}

/** What `take` gives, one call after another. */
export async function sample(count, take) {
  const values = [];
  while (values.length < count) values.push(await take(values.length));
  return values;
}

/** The numbers below `count`, in batches. */
export function* batchesOf(count, size = 1000) {
  for (let first = 0; first < count; first += size) {
    yield times(Math.min(size, count - first), (index) => first + index);
  }
}
