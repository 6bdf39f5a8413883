// The page asks for what it shows, and does not follow events. So its work is the same however fast tasks change.
import { useEffect, useState } from 'preact/hooks';
import { Alarm } from '../common/alarm.ts';
import { messageOf } from '../common/errors.ts';
import { request } from './api.ts';

/** While answers are slow the page rests this many times as long, which leaves a busy server to its work. */
const REST_FACTOR = 3;
const LONGEST_REST_MS = 5000;

const alarms = new Set<Alarm>();

/** Makes everything on the page ask again now. */
export function refresh(): void {
  for (const alarm of alarms) alarm.ring();
}

document.addEventListener('visibilitychange', refresh);

/** Calls `step` again and again while the page is visible. Returns the function that ends it. */
export function repeat(step: (signal: AbortSignal) => Promise<void>, everyMs: number): () => void {
  const ending = new AbortController();
  const alarm = new Alarm();
  alarms.add(alarm);
  (async () => {
    let tookBeforeMs = 0;
    while (!ending.signal.aborted) {
      const startedAt = performance.now();
      if (!document.hidden) await step(ending.signal);
      const tookMs = performance.now() - startedAt;
      // One slow answer may be a hiccup, and is no reason to show old news.
      const restMs = Math.min(REST_FACTOR * Math.min(tookMs, tookBeforeMs), LONGEST_REST_MS);
      tookBeforeMs = tookMs;
      await alarm.sleep(Math.max(everyMs, restMs));
    }
  })();
  return () => {
    ending.abort();
    alarms.delete(alarm);
  };
}

interface Polled<Data> {
  /** The last answer. It stays until a new path has one, so that nothing flickers. */
  data?: Data;
  error?: string;
}

export function usePoll<Data>(path: string, everyMs = 1000): Polled<Data> {
  const [polled, setPolled] = useState<Polled<Data>>({});
  useEffect(
    () =>
      repeat(async (signal) => {
        const news = await request<Data>(path, { signal }).then(
          (data) => ({ data, error: undefined }),
          (error) => ({ error: messageOf(error) }),
        );
        if (!signal.aborted) setPolled((known) => ({ ...known, ...news }));
      }, everyMs),
    [path, everyMs],
  );
  return polled;
}
