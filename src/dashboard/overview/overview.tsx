import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Metrics } from '../../client/metrics.ts';
import { SPAN_NAMES } from '../../server/api/spans.ts';
import { isReachable } from '../api.ts';
import { usePoll } from '../poll.ts';
import { route } from '../route.ts';
import { useStore } from '../store.ts';
import { TaskView } from '../task/task-view.tsx';
import { Problem } from '../ui/parts.tsx';
import { Counts } from './counts.tsx';
import { FinishedCard } from './finished.tsx';
import { Groups } from './groups.tsx';
import { Schedules } from './schedules.tsx';
import { listenForShortcuts } from './shortcuts.ts';
import { Tasks } from './tasks.tsx';
import { TimelineCard } from './timeline.tsx';
import { TopBar } from './top-bar.tsx';

export function Overview(): JSX.Element {
  const view = useStore(route);
  const isLive = useStore(isReachable);
  const { data: metrics, error } = usePoll<Metrics>('metrics');
  const span = SPAN_NAMES.find((name) => name === view.span) ?? '1h';
  useEffect(listenForShortcuts, []);

  return (
    <>
      <TopBar metrics={metrics} span={span} isLive={isLive} />
      <main class="overview">
        <Problem message={error && `${error} The page keeps trying.`} />
        {metrics && (
          <>
            <Counts metrics={metrics} selected={view.status} />
            {metrics.totalTasks > 0 && (
              <div class="charts">
                <FinishedCard span={span} />
                <TimelineCard span={span} />
              </div>
            )}
            <div class="lists">
              <Tasks view={view} />
              <div class="side">
                <Groups />
                <Schedules />
              </div>
            </div>
          </>
        )}
      </main>
      <footer class="colophon muted">
        <span class="keys">
          <kbd>/</kbd> filter <kbd>j</kbd> <kbd>k</kbd> move <kbd>Enter</kbd> open <kbd>Esc</kbd> close
        </span>
        <a href="dashboard/licenses.txt">Licences</a>
      </footer>
      {view.task && <TaskView key={view.task} id={view.task} />}
    </>
  );
}
