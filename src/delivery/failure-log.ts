import { messageOf } from '../common/errors.ts';
import { appendToFile } from '../common/files.ts';
import { maskPasswords } from '../common/mask.ts';
import type { Home } from '../home/home.ts';
import { maxAttemptsOf, type RunningTask, type StoredTask } from '../queue/task.ts';
import type { Outcome } from '../work/outcome.ts';
import type { HttpWork } from '../work/reference.ts';

/** Gives a failed attempt its line in the task's log, and for a task that came through `serve`, in the error log. */
export function logFailedAttempt(home: Home, task: StoredTask, outputFile: string, error: string): void {
  const { method, url, served } = task.work as HttpWork;
  const time = new Date().toISOString();
  const attempts = { attempt: task.attempts, maxAttempts: maxAttemptsOf(task) };
  appendLine(outputFile, `${time} Attempt ${attempts.attempt} of ${attempts.maxAttempts} failed. ${error}`);
  if (!served) return;

  // Without the credentials and the query, where secrets are.
  const { origin, pathname } = new URL(url);
  const subject = { id: task.id, name: maskPasswords(task.name), group: task.group, method, url: origin + pathname };
  const line = JSON.stringify({ time, ...subject, ...attempts, error });
  appendLine(served.errorLog ?? home.path('http-errors.log'), line);
}

/** The same for an attempt whose worker has died, if it was a request and was not being cancelled. */
export function logLostRequest(home: Home, task: RunningTask, outputFile: string, { error }: Outcome): void {
  const { stop } = task.claim;
  const problem = stop ?? error;
  if (task.work.kind !== 'http' || !problem || stop?.reason === 'cancel') return;
  logFailedAttempt(home, task, outputFile, problem.message);
}

// A log that can't be written must not take the place of the failure itself.
function appendLine(file: string, line: string): void {
  try {
    appendToFile(file, `${line}\n`);
  } catch (error) {
    console.error(`A failed attempt could not be logged: ${messageOf(error)}`);
  }
}
