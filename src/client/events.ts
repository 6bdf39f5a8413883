import { steadyNow } from '../common/clock.ts';
import { newId } from '../common/ids.ts';
import { type StatusRecord, statusRecordsOf } from '../queue/status-record.ts';
import { changesAfter, unwatchChanges, WATCH_LEASE_MS, watchChanges } from '../queue/transitions/changes.ts';
import type { Client } from './client.ts';

const PAGE = 500;
const RENEW_AFTER_MS = WATCH_LEASE_MS / 10;
const RENEW_AFTER_CHANGES = 1000;

export interface Changes extends AsyncIterableIterator<StatusRecord> {
  /** Resolves once the queue records changes for this reader. */
  started: Promise<unknown>;
}

/** A record for each change from now on, whichever process makes it. It ends when the signal fires. */
export function followChanges(client: Client, signal: AbortSignal | undefined): Changes {
  const id = newId();
  const ended = new AbortController();
  const isOver = (): boolean => ended.signal.aborted || Boolean(signal?.aborted);
  // At once and not at the first `next`, so that a task which is submitted right after this call is seen.
  const started = client.write((tx) => watchChanges(tx, id));
  started.catch(() => undefined);

  async function* changes(): AsyncGenerator<StatusRecord> {
    let cursor = await started;
    let renewed = { cursor, at: steadyNow() };
    signal?.addEventListener('abort', client.poller.wake);
    while (!isOver()) {
      const page = await client.poller.until(function* (tx) {
        const found = yield* changesAfter(tx, cursor, PAGE);
        if (found.length === 0 && !isOver()) return undefined;
        return {
          last: found.at(-1)?.[0],
          records: yield* statusRecordsOf(
            tx,
            found.map(([, task]) => task),
          ),
        };
      }, RENEW_AFTER_MS);
      cursor = page?.last ?? cursor;
      if (cursor - renewed.cursor >= RENEW_AFTER_CHANGES || steadyNow() - renewed.at >= RENEW_AFTER_MS) {
        await client.write((tx) => watchChanges(tx, id, cursor));
        renewed = { cursor, at: steadyNow() };
      }
      for (const record of page?.records ?? []) if (!isOver()) yield record;
    }
  }

  const generator = changes();
  const end = async (): Promise<IteratorReturnResult<undefined>> => {
    if (!ended.signal.aborted) {
      ended.abort();
      signal?.removeEventListener('abort', client.poller.wake);
      client.poller.wake();
      await started.then(() => client.write((tx) => unwatchChanges(tx, id))).catch(() => undefined);
    }
    return { done: true, value: undefined };
  };
  // A generator's own `return` would wait for the next change, and would skip the clean-up if it had not begun.
  return {
    started,
    [Symbol.asyncIterator]() {
      return this;
    },
    next: () => generator.next().then(async (step) => (step.done ? end() : step)),
    return: end,
  };
}
