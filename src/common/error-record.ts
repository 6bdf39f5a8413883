import { messageOf } from './errors.ts';
import { maskPasswords } from './mask.ts';
import { requireLazily } from './require.ts';

/** An error as it is stored. */
export interface ErrorRecord {
  name: string;
  message: string;
  stack: string | null;
  cause: ErrorRecord | null;
}

const MAX_TEXT_LENGTH = 16 * 1024;
const MAX_CAUSES = 5;

export function errorRecord(name: string, message: string): ErrorRecord {
  return { name: tidy(name), message: tidy(message), stack: null, cause: null };
}

/** Describes whatever was thrown. */
export function describeError(thrown: unknown, depth = 0): ErrorRecord {
  const { name, message, stack, cause } = Object(thrown) as Partial<Error>;
  if (typeof message !== 'string') return errorRecord('Error', describeValue(thrown));
  return {
    ...errorRecord(typeof name === 'string' ? name : 'Error', thrown instanceof Error ? messageOf(thrown) : message),
    stack: typeof stack === 'string' ? tidy(stack) : null,
    cause: cause === undefined || cause === null || depth >= MAX_CAUSES ? null : describeError(cause, depth + 1),
  };
}

function describeValue(value: unknown): string {
  if (value === undefined) return 'The task failed and gave no reason.';
  const { format } = requireLazily('node:util') as typeof import('node:util');
  return format(value);
}

function tidy(text: string): string {
  return maskPasswords(text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}…` : text);
}
