import type { JSX } from 'preact';

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5';

const PATHS = {
  pending: `${RING}M8 4.75V8l2 1.5`,
  processing: 'M8 1.75A6.25 6.25 0 1 1 1.75 8',
  retrying: 'M13.6 9.5A5.8 5.8 0 1 1 12.6 4.5L14 6M14 2.5V6h-3.5',
  completed: `${RING}M5.4 8.2l1.8 1.8l3.4-3.8`,
  failed: `${RING}M6 6l4 4M10 6l-4 4`,
  cancelled: `${RING}M3.7 12.3l8.6-8.6`,
  close: 'M3.5 3.5l9 9M12.5 3.5l-9 9',
  previous: 'M10 3.5L5.5 8l4.5 4.5',
  next: 'M6 3.5L10.5 8L6 12.5',
  down: 'M8 3v10M4 9l4 4l4-4',
  theme: 'M13.8 9.4A6 6 0 1 1 6.6 2.2a4.9 4.9 0 0 0 7.2 7.2',
  freeze: 'M5.5 3.5v9M10.5 3.5v9',
  resume: 'M5 3.2v9.6L12.6 8z',
  leave: 'M6 2.5H3v11h3M7 8h7M11 5l3 3l-3 3',
};

export function Icon({ name }: { name: keyof typeof PATHS }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
