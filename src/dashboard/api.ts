import { secret, signOut } from './session.ts';
import { Store } from './store.ts';

export const isReachable = new Store(true);

/** Calls the JSON API. The path is relative, so that the page works under a proxy's prefix too. */
export async function request<Answer>(path: string, init: RequestInit = {}): Promise<Answer> {
  const sent = secret.value;
  const response = await fetchWithSecret(new URL(`api/${path}`, location.href), init, sent ?? '').catch(() => {
    if (!init.signal?.aborted) isReachable.value = false;
    throw new Error('The server does not answer.');
  });
  isReachable.value = true;
  if (response.status === 401 && sent === secret.value) signOut({ isRefused: true });
  if (response.ok) return response.json();
  const { message } = await response.json().catch(() => ({}));
  throw new Error(message ?? `The server answered with status ${response.status}.`);
}

// Proxies log addresses, so the secret goes in a header, unless it has characters that a header can't carry.
function fetchWithSecret(url: URL, init: RequestInit, text: string): Promise<Response> {
  if (/^[ -~]*$/.test(text)) return fetch(url, { ...init, headers: { authorization: `Bearer ${text}` } });
  url.searchParams.set('secret', text);
  return fetch(url, init);
}

export function taskPath(id: string): string {
  return `tasks/${encodeURIComponent(id)}`;
}
