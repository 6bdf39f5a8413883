import { requireLazily } from './require.ts';

/** A short name for a text, which does not give the text away. */
export function digestOf(text: string): string {
  const { createHash } = requireLazily('node:crypto') as typeof import('node:crypto');
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}
