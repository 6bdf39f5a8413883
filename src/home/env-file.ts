import { readFileSync } from 'node:fs';
import { requireLazily } from '../common/require.ts';

/** The variables of a .env file. */
export function readEnvFile(file: string): Record<string, string> {
  const { parse } = requireLazily('dotenv') as typeof import('dotenv');
  return parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)));
}
