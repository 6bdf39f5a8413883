import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { IconButton } from './parts.tsx';

interface Pages {
  /** Where this page starts. The first has none. */
  cursor: string | undefined;
  /** The cursors of the pages so far. */
  trail: string[];
  setTrail(trail: string[]): void;
}

/** Paging by cursor. A change of `filter` goes back to the first page. */
export function usePages(filter = ''): Pages {
  const [state, setState] = useState({ filter, trail: [] as string[] });
  if (state.filter !== filter) setState({ filter, trail: [] });
  const trail = state.filter === filter ? state.trail : [];
  return { cursor: trail.at(-1), trail, setTrail: (changed) => setState({ filter, trail: changed }) };
}

export function Pager({ pages, next }: { pages: Pages; next: string | undefined }): JSX.Element | null {
  const { trail, cursor, setTrail } = pages;
  if (cursor === undefined && next === undefined) return null;
  const back = (): void => setTrail(trail.slice(0, -1));
  // Until the page has loaded, `next` is still the previous one's.
  const forward = (): void => setTrail(next === cursor ? trail : [...trail, next as string]);
  return (
    <footer class="pager">
      <span class="muted">Page {trail.length + 1}</span>
      <IconButton icon="previous" label="Previous page" onClick={cursor === undefined ? undefined : back} />
      <IconButton icon="next" label="Next page" onClick={next === undefined ? undefined : forward} />
    </footer>
  );
}
