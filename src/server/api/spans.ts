const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** The stretches of recent time that can be charted, each as a number of equal steps. */
export const SPANS = {
  '5m': { step: 5 * SECOND, steps: 60 },
  '1h': { step: MINUTE, steps: 60 },
  '24h': { step: 30 * MINUTE, steps: 48 },
  '7d': { step: 180 * MINUTE, steps: 56 },
};

export type SpanName = keyof typeof SPANS;

export const SPAN_NAMES = Object.keys(SPANS) as SpanName[];
