const SHORTCUTS: Record<string, () => void> = {
  '/': () => document.querySelector<HTMLElement>('.filters input')?.focus(),
  j: () => moveFocus(1),
  k: () => moveFocus(-1),
};

/** Returns the function that ends it. */
export function listenForShortcuts(): () => void {
  addEventListener('keydown', onKey);
  return () => removeEventListener('keydown', onKey);
}

function onKey(event: KeyboardEvent): void {
  const shortcut = SHORTCUTS[event.key];
  const isTaken =
    event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog, :is(input, select):focus');
  if (!shortcut || isTaken) return;
  event.preventDefault();
  shortcut();
}

function moveFocus(step: number): void {
  const links = Array.from(document.querySelectorAll<HTMLElement>('.task-link'));
  links[Math.max(links.indexOf(document.activeElement as HTMLElement) + step, 0)]?.focus();
}
