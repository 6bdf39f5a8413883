/** Set for every process of an attempt, so that one which leaves its parent and its group can still be found. */
export const MARKER_VARIABLE = 'TASKFORK_ATTEMPT';

/** Starts the command line of taskfork's own detached processes. They are nobody's children to kill. */
export const DAEMON_PREFIX = 'taskfork:';

interface Marked {
  id: string;
  claims: number;
}

export function markerOf({ id, claims }: Marked): string {
  return `${id}.${claims}`;
}

/** The attempt that this process is part of. */
export function enclosingAttempt(): Marked | undefined {
  const [id, claims] = process.env[MARKER_VARIABLE]?.split('.') ?? [];
  return id && claims ? { id, claims: Number(claims) } : undefined;
}

/** The variables that say which attempt a process is part of. */
export function attemptVariables(attempt: Marked): Record<string, string> {
  return { TASKFORK_TASK_ID: attempt.id, [MARKER_VARIABLE]: markerOf(attempt) };
}

/** This process's environment, without what ties it to an attempt or to its parent. */
export function inheritableEnvironment(): Record<string, string> {
  const environment = { ...process.env } as Record<string, string>;
  for (const name of [MARKER_VARIABLE, 'TASKFORK_TASK_ID', 'TASKFORK_PARAMS', 'NODE_TEST_CONTEXT']) {
    delete environment[name];
  }
  return environment;
}
