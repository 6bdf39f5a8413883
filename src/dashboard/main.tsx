import { type JSX, render } from 'preact';
import { Overview } from './overview/overview.tsx';
import { secret } from './session.ts';
import { SignIn } from './sign-in.tsx';
import { useStore } from './store.ts';

function App(): JSX.Element {
  return useStore(secret) === null ? <SignIn /> : <Overview />;
}

render(<App />, document.body);
