import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { STATUSES } from '../../common/types.ts';
import type { StatusRecord } from '../../queue/status-record.ts';
import { go, type Route } from '../route.ts';

export function Filters({ view, tasks }: { view: Route; tasks: StatusRecord[] }): JSX.Element {
  return (
    <search class="filters">
      <TextFilter field="name" value={view.name} suggestions={tasks.map(({ name }) => name)} />
      <TextFilter field="group" value={view.group} suggestions={tasks.flatMap(({ group }) => group ?? [])} />
      <select
        aria-label="Status"
        value={view.status ?? ''}
        onChange={(event) => go({ status: event.currentTarget.value })}
      >
        <option value="">Any status</option>
        {STATUSES.map((status) => (
          <option key={status}>{status}</option>
        ))}
      </select>
    </search>
  );
}

interface TextFilterProps {
  field: 'name' | 'group';
  value: string | undefined;
  suggestions: string[];
}

// The queue looks up whole names, so a filter applies on Enter, or once the text is a known name or is cleared.
function TextFilter({ field, value = '', suggestions }: TextFilterProps): JSX.Element {
  const [draft, setDraft] = useState(value);
  useLayoutEffect(() => setDraft(value), [value]);
  const type = (text: string): void => {
    setDraft(text);
    if (text === '' || suggestions.includes(text)) go({ [field]: text });
  };
  return (
    <>
      <input
        type="search"
        aria-label={`Filter by ${field}`}
        placeholder={field === 'name' ? 'Name' : 'Group'}
        list={`${field}-suggestions`}
        spellcheck={false}
        value={draft}
        onInput={(event) => type(event.currentTarget.value)}
        onChange={(event) => go({ [field]: event.currentTarget.value })}
      />
      <datalist id={`${field}-suggestions`}>
        {[...new Set(suggestions)].sort().map((text) => (
          <option key={text} value={text} />
        ))}
      </datalist>
    </>
  );
}
