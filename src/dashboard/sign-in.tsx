import type { JSX } from 'preact';
import { signIn, wasRefused } from './session.ts';
import { useStore } from './store.ts';
import { Brand, Problem } from './ui/parts.tsx';

export function SignIn(): JSX.Element {
  const isRefused = useStore(wasRefused);
  const submit = (event: JSX.TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    signIn(String(new FormData(event.currentTarget).get('secret')).trim());
  };
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <Brand />
        <label for="secret">Admin secret</label>
        <input id="secret" name="secret" type="password" autocomplete="off" required ref={focus} />
        <Problem message={isRefused ? 'That is not this server’s admin secret.' : undefined} />
        <button type="submit" class="button primary">
          Sign in
        </button>
        <p class="muted">
          <code>taskfork serve --print-secret</code> shows it.
        </p>
      </form>
    </main>
  );
}

function focus(input: HTMLInputElement | null): void {
  input?.focus();
}
