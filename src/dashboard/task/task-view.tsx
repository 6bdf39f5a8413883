import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { StatusRecord } from '../../queue/status-record.ts';
import { taskPath } from '../api.ts';
import { clip, formatRelative, formatWork } from '../format.ts';
import { Log } from '../log/log.tsx';
import { usePoll } from '../poll.ts';
import { go } from '../route.ts';
import { IconButton, Problem, Progress, StatusBadge } from '../ui/parts.tsx';
import { Actions } from './actions.tsx';
import { Attempts } from './attempts.tsx';
import { Data, Failure, Values } from './data.tsx';
import { Facts } from './facts.tsx';

/** One task, over the page. A modal dialog holds the focus, closes on Escape, and gives the focus back. */
export function TaskView({ id }: { id: string }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const { data: task, error } = usePoll<StatusRecord>(taskPath(id));
  const close = (): void => dialog.current?.close();
  useLayoutEffect(() => dialog.current?.showModal(), []);

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the click is on the backdrop, and Escape does the same.
    <dialog
      ref={dialog}
      class="task-view"
      aria-labelledby="task-name"
      data-status={task?.status}
      onClose={() => go({ task: '' })}
      onClick={(event) => event.target === dialog.current && close()}
    >
      <header>
        <div class="task-title">
          <h2 id="task-name">{task?.name ?? id}</h2>
          {task && <StatusBadge status={task.status} />}
        </div>
        {task && <Actions task={task} />}
        <IconButton icon="close" label="Close" onClick={close} />
      </header>
      <div class="task-body">
        <Problem message={error} />
        {task && <Details task={task} />}
      </div>
    </dialog>
  );
}

function Details({ task }: { task: StatusRecord }): JSX.Element {
  return (
    <>
      <code class="work">{clip(formatWork(task), 2000)}</code>
      {task.status === 'processing' && <Progress percent={task.percent} />}
      {task.waitingFor && (
        <p class="notice">
          {task.runAt > Date.now() ? `Starts ${formatRelative(task.runAt)}.` : `Waiting for ${task.waitingFor}.`}
        </p>
      )}
      {task.warning && <p class="notice">{task.warning}</p>}
      {task.error && <Failure error={task.error} />}
      <Facts task={task} />
      <Log id={task.id} status={task.status} />
      <div class="data-blocks">
        <Data title="Params" value={task.params} />
        <Values id={task.id} />
        <Data title="Result" value={task.result} />
      </div>
      <Attempts history={task.history} />
    </>
  );
}
