import { closeSync } from 'node:fs';
import { delimiter } from 'node:path';
import { execa } from 'execa';
import { withUmask } from '../../common/umask.ts';
import { environmentFor } from '../../home/environments.ts';
import { identify } from '../../process/identity.ts';
import { AttemptProcesses } from '../../process/kill.ts';
import { attemptVariables, markerOf } from '../../process/marker.ts';
import { maxAttemptsOf, type StopRequest } from '../../queue/task.ts';
import { noteCommand } from '../../queue/transitions/claim.ts';
import { exitOutcome, type Outcome } from '../../work/outcome.ts';
import type { CommandWork, ShellWork } from '../../work/reference.ts';
import { openOutput } from './output.ts';
import { opensOwnOutput } from './own-output.ts';
import type { Runner } from './runner.ts';
import { findIn } from './scripts.ts';
import { startFailure } from './start-failure.ts';

/** Linux refuses a longer variable. */
const MAX_PARAMS_VARIABLE_BYTES = 120_000;

export const runCommand: Runner = (shift, { task, params }, outputFile) => {
  const { cwd, umask } = task.context;
  const env = { ...environmentFor(shift.site.home, task.context), ...attemptVariables(task) };
  if (params !== undefined && Buffer.byteLength(params) <= MAX_PARAMS_VARIABLE_BYTES) env.TASKFORK_PARAMS = params;
  const work = task.work as CommandWork | ShellWork;
  const [program, ...args] = argvOf(work, env) as [string, ...string[]];

  const parts = work.kind === 'command' ? work.argv : [work.line];
  const needsPipe = process.platform === 'linux' && opensOwnOutput(parts, cwd, env);
  const output = openOutput(shift.site.home, outputFile, needsPipe);
  const stdio = ['ignore', output.descriptor, output.descriptor] as unknown as 'ignore';
  const subprocess = withUmask(umask, () =>
    execa(program, args, {
      cwd,
      env,
      extendEnv: false,
      stdio,
      detached: true,
      cleanup: false,
      reject: false,
    }),
  );
  closeSync(output.descriptor);

  const root = subprocess.pid === undefined ? undefined : identify(subprocess.pid);
  const processes = new AttemptProcesses(root, markerOf(task));
  const noted =
    root &&
    shift.write(function* (tx) {
      tx.isRoutine = true;
      yield* noteCommand(tx, task, root);
    });
  let stopRequest: StopRequest | undefined;
  let ended: Promise<void> | undefined;

  const awaitOutcome = async (): Promise<Outcome> => {
    const { exitCode, signal, code, originalMessage } = await subprocess;
    await noted;
    if (!root) return startFailure({ program, file: fileOf(program, env), cwd, code, message: originalMessage });
    // What a killed command leaves behind goes with it, and a retry must not meet the last attempt's processes.
    if (signal || (exitCode !== 0 && task.attempts < maxAttemptsOf(task))) ended ??= processes.end();
    await ended;
    return exitOutcome('The command', exitCode, signal);
  };
  return {
    outcome: awaitOutcome().finally(() => output.finish?.()),
    stop(request): Promise<void> {
      stopRequest = request;
      ended ??= processes.end(request.signal, () => (stopRequest as StopRequest).killAt);
      return ended;
    },
  };
};

function argvOf(work: CommandWork | ShellWork, env: Record<string, string>): string[] {
  if (work.kind === 'command') return work.argv;
  const bash = findIn(`${env.PATH}${delimiter}/bin`, 'bash');
  return bash ? [bash, '-o', 'pipefail', '-c', '--', work.line] : ['/bin/sh', '-c', '--', work.line];
}

function fileOf(program: string, env: Record<string, string>): string | undefined {
  return program.includes('/') ? program : findIn(env.PATH ?? '', program);
}
