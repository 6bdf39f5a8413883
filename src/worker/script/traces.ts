// Notices that a task has started processes. Looking for them each time would cost more than all else in a short task.
import { subscribe } from 'node:diagnostics_channel';
import { syncBuiltinESMExports } from 'node:module';
import { requireLazily } from '../../common/require.ts';
import type { Untyped } from '../../common/types.ts';

export class Traces {
  startedProcesses = false;

  constructor() {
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

  reset(): void {
    this.startedProcesses = false;
  }
}
