// Notices what a task does to its process that the next task must not inherit. Comparing before and after would cost
// more than all else in a short task.
import { subscribe } from 'node:diagnostics_channel';
import { syncBuiltinESMExports } from 'node:module';
import { requireLazily } from '../../common/require.ts';
import type { Untyped } from '../../common/types.ts';

export class Traces {
  changedEnvironment = false;
  startedProcesses = false;

  constructor() {
    const change = <Args extends unknown[], T>(apply: (...args: Args) => T) => {
      return (...args: Args): T => {
        this.changedEnvironment = true;
        return apply(...args);
      };
    };
    process.env = new Proxy<NodeJS.ProcessEnv>(process.env, {
      set: change((target, key, value) => Reflect.set(target, key, value)),
      defineProperty: change(Reflect.defineProperty),
      deleteProperty: change(Reflect.deleteProperty),
    });
    this.#environment = process.env;
    process.loadEnvFile = change(process.loadEnvFile);

    subscribe('child_process', () => {
      this.startedProcesses = true;
    });
    const childProcess = requireLazily('node:child_process');
    for (const name of ['spawnSync', 'execSync', 'execFileSync'] as const) {
      const start: Untyped = childProcess[name];
      childProcess[name] = (...args: unknown[]): Untyped => {
        this.startedProcesses = true;
        return start(...args);
      };
    }
    syncBuiltinESMExports();
  }

  readonly #environment: NodeJS.ProcessEnv;

  get environmentIsIntact(): boolean {
    return !this.changedEnvironment && process.env === this.#environment;
  }

  reset(): void {
    this.changedEnvironment = false;
    this.startedProcesses = false;
  }
}
