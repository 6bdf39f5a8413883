import { requireLazily } from '../common/require.ts';

/** Such as `500 Internal Server Error`. The standard words, since a server's own could be any text. */
export function statusLine(status: number): string {
  const { STATUS_CODES } = requireLazily('node:http') as typeof import('node:http');
  return `${status} ${STATUS_CODES[status] ?? ''}`.trimEnd();
}
