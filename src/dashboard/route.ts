// What the page shows is in the address's fragment, so that reloading, going back and sharing a link all work.
import { signIn } from './session.ts';
import { Store } from './store.ts';

export type Route = Partial<Record<'status' | 'name' | 'group' | 'span' | 'task', string>>;

export const route = new Store(takeRoute());

addEventListener('hashchange', () => {
  route.value = takeRoute();
});

/** The address of this view with some changes. An empty one removes its part. */
export function linkTo(changes: Route): string {
  return fragmentOf({ ...route.value, ...changes });
}

export function go(changes: Route): void {
  location.hash = linkTo(changes);
}

export function queryOf(parts: Record<string, string | number | undefined>): string {
  return Object.entries(parts)
    .flatMap(([name, value]) => (value ? [`${name}=${encodeURIComponent(value)}`] : []))
    .join('&');
}

// Never a bare #, which would scroll to the top.
function fragmentOf(parts: Route): string {
  return `#${queryOf(parts) || '/'}`;
}

/** Reads the address. The secret of a sign-in link is used, and taken out of the address bar. */
function takeRoute(): Route {
  const { token, ...rest } = Object.fromEntries(new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')));
  if (token) {
    signIn(token);
    history.replaceState(null, '', location.pathname + (queryOf(rest) && fragmentOf(rest)));
  }
  return rest;
}
