import { setTimeout } from 'node:timers/promises';

/** Resolves to the condition's first truthy answer. For states that announce themselves with no event. */
export async function until(condition, timeoutMs = 30_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const answer = await condition();
    if (answer) return answer;
    if (Date.now() > deadline) throw new Error(`Still false after ${timeoutMs} ms: ${condition}`);
    await setTimeout(10);
  }
}
