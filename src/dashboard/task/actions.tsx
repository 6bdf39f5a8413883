import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../../common/errors.ts';
import { isFinal } from '../../common/types.ts';
import type { StatusRecord } from '../../queue/status-record.ts';
import { request, taskPath } from '../api.ts';
import { refresh } from '../poll.ts';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/parts.tsx';

const CANCEL = {
  path: 'cancel',
  label: 'Cancel',
  busyLabel: 'Cancelling…',
  icon: 'cancelled',
  look: 'danger',
} as const;
const RETRY = { path: 'retry', label: 'Retry', busyLabel: 'Retrying…', icon: 'retrying', look: 'primary' } as const;

export function Actions({ task }: { task: StatusRecord }): JSX.Element | null {
  const [underWay, setUnderWay] = useState<typeof CANCEL | typeof RETRY>();
  const [problem, setProblem] = useState<string>();
  if (task.status === 'completed') return null;
  const action = underWay ?? (isFinal(task.status) ? RETRY : CANCEL);

  const act = async ({ detail: clicks }: MouseEvent): Promise<void> => {
    // The second half of a double click would land on the opposite action.
    if (underWay || clicks > 1) return;
    setUnderWay(action);
    const answer = request(`${taskPath(task.id)}/${action.path}`, { method: 'POST' });
    setProblem(await answer.then(() => undefined, messageOf));
    setUnderWay(undefined);
    refresh();
  };
  return (
    <>
      <button type="button" class={`button ${action.look}`} aria-disabled={Boolean(underWay)} onClick={act}>
        <Icon name={action.icon} />
        {underWay ? action.busyLabel : action.label}
      </button>
      <Problem message={problem} />
    </>
  );
}
