import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../common/errors.ts';
import type { LogEnd } from '../../server/api/log-end.ts';
import { request, taskPath } from '../api.ts';
import { repeat } from '../poll.ts';
import { Screen } from './screen.ts';

const MAX_BYTES = 256 * 1024;
const POLL_MS = 400;

interface LogState {
  /** Absent until the first answer. */
  screen?: Screen;
  /** Whether the log has more before the screen's first line. */
  isCut?: boolean;
  error?: string;
}

/** Follows the end of a log. When a task prints faster than anyone can read, it skips ahead. */
export function useLog(id: string): LogState {
  const [state, setState] = useState<LogState>({});
  useEffect(() => {
    let screen = new Screen();
    let position = 0;
    let hasSkipped = false;

    async function readMore(signal: AbortSignal): Promise<void> {
      const path = `${taskPath(id)}/log/end?offset=${position}&maxBytes=${MAX_BYTES}`;
      const { text, offset, nextOffset } = await request<LogEnd>(path, { signal });
      const skips = offset > position;
      if (skips) screen = new Screen();
      screen.write(skips ? withoutFirstLine(text) : text);
      position = nextOffset;
      hasSkipped ||= skips;
      const isCut = hasSkipped || screen.dropped > 0;
      setState((known) => (text === '' && known.screen && !known.error ? known : { screen, isCut }));
    }
    const fail = (error: unknown): void => setState((known) => ({ ...known, error: messageOf(error) }));
    return repeat((signal) => readMore(signal).catch(fail), POLL_MS);
  }, [id]);
  return state;
}

/** That line has lost its start. It stays if it is all there is. */
function withoutFirstLine(text: string): string {
  return text.slice(text.indexOf('\n') + 1) || text;
}
