import { Store } from './store.ts';

// Kept for this tab alone: whatever is served on the same port another day could read localStorage.
const KEY = 'taskfork.secret';

export const secret = new Store(sessionStorage.getItem(KEY));
export const wasRefused = new Store(false);

export function signIn(text: string): void {
  sessionStorage.setItem(KEY, text);
  wasRefused.value = false;
  secret.value = text;
}

export function signOut({ isRefused = false } = {}): void {
  sessionStorage.removeItem(KEY);
  wasRefused.value = isRefused;
  secret.value = null;
}
