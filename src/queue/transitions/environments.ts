// A submitter's environment is a file in its home. These records say how long the file is needed.
import type { Steps } from '../contract.ts';
import { type EnvironmentUse, sortableKey } from '../records.ts';
import type { Context } from '../task.ts';
import type { Transaction } from '../transaction.ts';

const KEEP_FOR_RETRY_MS = 7 * 24 * 60 * 60 * 1000;

/** Whether the queue has a record of it, and so its file is still there. */
export function* isEnvironmentKept(tx: Transaction, environment: string): Steps<boolean> {
  return tx.summary.released?.environment === environment || (yield* tx.get('environment', environment)) !== undefined;
}

export function* holdEnvironment(tx: Transaction, { environment, host }: Pick<Context, 'environment' | 'host'>): Steps {
  if (environment === undefined) return;
  const { released } = tx.summary;
  if (released?.environment === environment && released.count > 0) return void released.count--;
  const use = (yield* tx.get('environment', environment)) ?? { host, users: 0, keepUntil: 0 };
  use.users++;
  tx.put('environment', environment, use);
}

export function* releaseEnvironment(
  tx: Transaction,
  { environment }: Pick<Context, 'environment'>,
  mayBeRetried = false,
): Steps {
  if (environment === undefined) return;
  if (mayBeRetried) return yield* lower(tx, environment, 1, tx.now + KEEP_FOR_RETRY_MS);
  // One submitter's tasks tend to complete in a row, so their releases gather in the summary, which is written anyway.
  if (tx.summary.released?.environment !== environment) yield* applyReleases(tx);
  tx.summary.released ??= { environment, count: 0 };
  tx.summary.released.count++;
}

function* applyReleases(tx: Transaction): Steps {
  const { released } = tx.summary;
  tx.summary.released = undefined;
  if (released) yield* lower(tx, released.environment, released.count, 0);
}

function* lower(tx: Transaction, environment: string, count: number, keepUntil: number): Steps {
  const use = (yield* tx.get('environment', environment)) as EnvironmentUse;
  use.users -= count;
  use.keepUntil = Math.max(use.keepUntil, keepUntil);
  tx.put('environment', environment, use);
  if (use.users === 0)
    tx.put('environmentExpiry', `${use.host}/${sortableKey(use.keepUntil)}/${environment}`, environment);
}

/** Forgets this host's environments that nothing needs any more, and returns their names. */
export function* dropUnusedEnvironments(tx: Transaction, limit: number): Steps<string[]> {
  yield* applyReleases(tx);
  const prefix = `${tx.host.id}/`;
  const dropped: string[] = [];
  for (const [key, environment] of yield* tx.scan('environmentExpiry', { prefix, limit })) {
    if (Number.parseInt(key.slice(prefix.length), 10) > tx.now) break;
    tx.put('environmentExpiry', key, undefined);
    const use = yield* tx.get('environment', environment);
    if (use?.users !== 0 || use.keepUntil > tx.now) continue;
    tx.put('environment', environment, undefined);
    dropped.push(environment);
  }
  return dropped;
}
