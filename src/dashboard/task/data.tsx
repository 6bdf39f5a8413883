import type { JSX } from 'preact';
import type { ErrorRecord } from '../../common/error-record.ts';
import { LIFECYCLE_KEYS } from '../../handler/lifecycle-keys.ts';
import { taskPath } from '../api.ts';
import { clip } from '../format.ts';
import { usePoll } from '../poll.ts';
import { Problem } from '../ui/parts.tsx';

const LONGEST_JSON = 20_000;

export function Data({ title, value }: { title: string; value: unknown }): JSX.Element | null {
  if (value === null || value === undefined) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <pre class="data">{clip(JSON.stringify(value, null, 2), LONGEST_JSON)}</pre>
    </section>
  );
}

/** What the task has stored itself. The runner's own keys repeat the record. */
export function Values({ id }: { id: string }): JSX.Element {
  const { data, error } = usePoll<Record<string, unknown>>(`${taskPath(id)}/values`);
  const own = Object.entries(data ?? {}).filter(([key]) => !LIFECYCLE_KEYS.some((known) => known === key));
  if (error) return <Problem message={`The values can’t be read. ${error}`} />;
  return <Data title="Values" value={own.length > 0 ? Object.fromEntries(own) : null} />;
}

export function Failure({ error }: { error: ErrorRecord }): JSX.Element {
  return (
    <details class="notice">
      <summary>
        <b>{error.name}</b> {clip(error.message, 500)}
      </summary>
      <pre>{traceOf(error)}</pre>
    </details>
  );
}

function traceOf({ name, message, stack, cause }: ErrorRecord): string {
  return `${stack ?? `${name}: ${message}`}${cause ? `\n\nCaused by ${traceOf(cause)}` : ''}`;
}
