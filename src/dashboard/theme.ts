import { Store } from './store.ts';

const KEY = 'taskfork.theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

/** The system's, until the user picks the other. */
export const theme = new Store('');

export function switchTheme(): void {
  const other = theme.value === 'dark' ? 'light' : 'dark';
  if (other === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, other);
  apply();
}

function systemTheme(): string {
  return systemIsDark.matches ? 'dark' : 'light';
}

function apply(): void {
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? systemTheme();
  theme.value = document.documentElement.dataset.theme;
}

systemIsDark.addEventListener('change', apply);
apply();
