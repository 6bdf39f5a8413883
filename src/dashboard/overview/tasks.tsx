import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { StatusRecord } from '../../queue/status-record.ts';
import { isReachable } from '../api.ts';
import { usePoll } from '../poll.ts';
import { linkTo, queryOf, type Route } from '../route.ts';
import { Pager, usePages } from '../ui/pages.tsx';
import { Card, Empty, IconButton, Problem } from '../ui/parts.tsx';
import { Filters } from './filters.tsx';
import { TaskRow } from './task-row.tsx';

const PAGE = 25;

export function Tasks({ view }: { view: Route }): JSX.Element {
  const filter = { status: view.status, name: view.name, group: view.group };
  const pages = usePages(queryOf(filter));
  // One more than a page tells whether there is another.
  const query = queryOf({ ...filter, before: pages.cursor, limit: PAGE + 1, brief: 'true' });
  const { data: latest, error } = usePoll<StatusRecord[]>(`tasks?${query}`);
  // On a busy queue, rows would leave before they can be read or clicked.
  const [frozen, setFrozen] = useState<StatusRecord[]>();
  useLayoutEffect(() => setFrozen(undefined), [query]);
  const found = frozen ?? latest;
  const tasks = found?.slice(0, PAGE) ?? [];

  const tools = (
    <>
      {frozen ? (
        <IconButton icon="resume" label="Resume the table" onClick={() => setFrozen(undefined)} />
      ) : (
        <IconButton icon="freeze" label="Freeze the table" onClick={() => setFrozen(latest)} />
      )}
      {frozen && <span class="tag">frozen</span>}
      <Filters view={view} tasks={tasks} />
    </>
  );
  return (
    <Card title="Tasks" tools={tools}>
      <Problem message={isReachable.value ? error : undefined} />
      {found?.length === 0 && (queryOf(filter) || pages.cursor ? <NoMatch /> : <FirstSteps />)}
      {tasks.length > 0 && (
        <table class="tasks">
          <thead>
            <tr>
              <th class="status">Status</th>
              <th>Task</th>
              <th class="group">Group</th>
              <th class="detail">Progress</th>
              <th class="duration">Duration</th>
              <th class="age">Added</th>
            </tr>
          </thead>
          <tbody>
            {tasks.map((task) => (
              <TaskRow key={task.id} task={task} />
            ))}
          </tbody>
        </table>
      )}
      <Pager pages={pages} next={found?.[PAGE] && tasks.at(-1)?.id} />
    </Card>
  );
}

function NoMatch(): JSX.Element {
  return (
    <Empty>
      <strong>No task matches</strong>
      <a class="button" href={linkTo({ status: '', name: '', group: '' })}>
        Clear the filters
      </a>
    </Empty>
  );
}

function FirstSteps(): JSX.Element {
  return (
    <Empty>
      <strong>No tasks yet</strong>
      Start one from any terminal, and it shows up here.
      <code>taskfork run --shell 'for n in 1 2 3; do echo $n; sleep 2; done'</code>
    </Empty>
  );
}
