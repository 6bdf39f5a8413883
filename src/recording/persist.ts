import { sleep } from '../common/alarm.ts';
import { messageOf } from '../common/errors.ts';
import { maskPasswords } from '../common/mask.ts';

/** How long a handler may be down before a task's outcome is published without it. */
const HANDLER_PATIENCE_MS = 30_000;
const LONGEST_PAUSE_MS = 1000;

/** Runs `action` until it succeeds. If it fails or hangs for too long, the answer is its last error's message, never empty. */
export async function persistWithHandler(
  action: () => unknown,
  patienceMs = HANDLER_PATIENCE_MS,
): Promise<string | undefined> {
  let lastError = 'it did not answer';
  let timer: NodeJS.Timeout | undefined;
  let hasGivenUp = false;
  const giveUp = new Promise<string>((resolve) => {
    timer = setTimeout(() => resolve(maskPasswords(lastError)), patienceMs);
  });
  const succeed = retry(action, (error) => {
    lastError = messageOf(error) || 'it gave no reason';
    return !hasGivenUp;
  });
  try {
    return await Promise.race([succeed.then(() => undefined), giveUp]);
  } finally {
    hasGivenUp = true;
    clearTimeout(timer);
  }
}

/** Runs `action` until it succeeds, or `shouldRetry` says no to its error. */
export async function retry<T>(action: () => T, shouldRetry: (error: unknown) => boolean): Promise<Awaited<T>> {
  for (let pause = 50; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return await action();
    } catch (error) {
      if (!shouldRetry(error)) throw error;
    }
    await sleep(pause);
  }
}
