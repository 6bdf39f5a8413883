import type { JSX } from 'preact';
import type { Metrics } from '../../client/metrics.ts';
import { SPAN_NAMES, type SpanName } from '../../server/api/spans.ts';
import { linkTo } from '../route.ts';
import { signOut } from '../session.ts';
import { switchTheme } from '../theme.ts';
import { Brand, IconButton } from '../ui/parts.tsx';

interface Props {
  metrics: Metrics | undefined;
  span: SpanName;
  isLive: boolean;
}

export function TopBar({ metrics, span, isLive }: Props): JSX.Element {
  const state = stateOf(metrics, isLive);
  return (
    <header class="top-bar">
      <Brand />
      <span class="state" data-state={state} role="status">
        {state}
      </span>
      <nav class="segments" aria-label="Time span of the charts">
        {SPAN_NAMES.map((name) => (
          <a key={name} href={linkTo({ span: name })} aria-current={name === span}>
            {name}
          </a>
        ))}
      </nav>
      <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
      <IconButton icon="leave" label="Sign out" onClick={() => signOut()} />
    </header>
  );
}

function stateOf(metrics: Metrics | undefined, isLive: boolean): string {
  if (!isLive) return 'Offline';
  return metrics?.paused ? 'Queue paused' : 'Live';
}
