import type { ComponentChildren, ComponentProps, JSX } from 'preact';
import type { Status } from '../../common/types.ts';
import { formatMoment, formatRelative } from '../format.ts';
import { Icon } from './icon.tsx';

export function Brand(): JSX.Element {
  return (
    <h1 class="brand">
      <img src="dashboard/icon.svg" alt="" width="28" height="28" />
      taskfork
    </h1>
  );
}

interface CardProps {
  title: string;
  /** Shown beside the title. */
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, tools, children }: CardProps): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

export function StatusBadge({ status }: { status: Status }): JSX.Element {
  return (
    <span class="badge" data-status={status}>
      <Icon name={status} />
      <span>{status}</span>
    </span>
  );
}

/** A task that reports no progress gets a bar that only shows that it is busy. */
export function Progress({ percent }: { percent: number | null }): JSX.Element {
  const known = percent === null ? undefined : Math.floor(percent);
  return (
    <span class="progress" role="progressbar" aria-label="Progress" aria-valuenow={known}>
      <span class="meter">
        <span style={{ width: `${percent ?? 100}%` }} />
      </span>
      <span class="percent">{known !== undefined && `${known}%`}</span>
    </span>
  );
}

export function Time({ time }: { time: number }): JSX.Element {
  return <time title={formatMoment(time)}>{formatRelative(time)}</time>;
}

export function Problem({ message }: { message: string | undefined }): JSX.Element | null {
  return message ? (
    <p class="problem" role="alert">
      {message}
    </p>
  ) : null;
}

export function Empty({ children }: { children: ComponentChildren }): JSX.Element {
  return <div class="empty">{children}</div>;
}

interface IconButtonProps {
  icon: ComponentProps<typeof Icon>['name'];
  label: string;
  /** Without one the button is disabled. */
  onClick: (() => void) | undefined;
}

export function IconButton({ icon, label, onClick }: IconButtonProps): JSX.Element {
  return (
    <button type="button" class="button square" aria-label={label} title={label} disabled={!onClick} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
