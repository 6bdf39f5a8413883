import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isFinal, type Status } from '../../common/types.ts';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/parts.tsx';
import type { Line } from './screen.ts';
import { useLog } from './use-log.ts';

const NEAR_END_PX = 24;

export function Log({ id, status }: { id: string; status: Status }): JSX.Element {
  const log = useLog(id);
  const { screen, isCut, error } = log;
  const frame = useRef<HTMLDivElement>(null);
  const [isFollowing, setFollowing] = useState(true);

  useLayoutEffect(() => {
    if (isFollowing) frame.current?.scrollTo({ top: frame.current.scrollHeight });
  }, [log, isFollowing]);
  const onScroll = (): void => {
    const { scrollHeight, scrollTop, clientHeight } = frame.current as HTMLDivElement;
    setFollowing(scrollHeight - scrollTop - clientHeight < NEAR_END_PX);
  };

  const isEmpty = screen?.lines.length === 1 && screen.lines[0]?.length === 0;
  return (
    <section class="log-section">
      <h3>Log</h3>
      <Problem message={error && `The log can’t be read. ${error}`} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <div class="log" role="log" aria-label="Log" aria-live="off" tabIndex={0} ref={frame} onScroll={onScroll}>
        {isCut && <p>This is the end of the log. For all of it, run: taskfork logs {id}</p>}
        {isEmpty && <p>{isFinal(status) ? 'The task printed nothing.' : 'Nothing printed yet.'}</p>}
        {screen?.lines.map((line, index) => drawLine(line, screen.dropped + index))}
      </div>
      {!isFollowing && (
        <button type="button" class="button" onClick={() => setFollowing(true)}>
          <Icon name="down" />
          Jump to the end
        </button>
      )}
    </section>
  );
}

// Preact skips an element that it has seen before, so a new line costs little however many there are.
const drawn = new WeakMap<Line, JSX.Element>();

function drawLine(line: Line, number: number): JSX.Element {
  const element = drawn.get(line) ?? (
    <div key={number}>
      {line.map(({ text, style }, index) => (
        <span key={index} style={style}>
          {text}
        </span>
      ))}
    </div>
  );
  drawn.set(line, element);
  return element;
}
