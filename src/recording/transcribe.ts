import { isCustom } from '../attach/rebuild.ts';
import { sleep } from '../common/alarm.ts';
import { messageOf } from '../common/errors.ts';
import { maskPasswords } from '../common/mask.ts';
import { logLostRequest } from '../delivery/failure-log.ts';
import { thisProcess } from '../process/identity.ts';
import { localize } from '../queue/hosts/localize.ts';
import type { Site } from '../queue/open.ts';
import { isAttempt } from '../queue/task.ts';
import { finishDead } from '../queue/transitions/finish.ts';
import { markCopied } from '../queue/transitions/uncopied.ts';
import type { Outcome } from '../work/outcome.ts';
import { Recorder } from './recorder.ts';

/** A write that a worker sent just before its death may still arrive, and a custom handler's server won't refuse it. */
const LATE_WRITE_MS = 250;

/** A handler that its task's worker is not there to update. */
export interface Transcript {
  id: string;
  /** An attempt whose processes are gone. It ends once its log is stored. */
  dead?: { claims: number; outcome: Outcome };
}

/** Does what the task's worker would have done at its end. */
export async function transcribe(site: Site, transcript: Transcript): Promise<void> {
  const { id, dead } = transcript;
  const task = await site.queue.read((tx) => tx.task(id));
  if (!task) return;
  let recorder: Recorder;
  try {
    recorder = await Recorder.open(site, localize(site.queue.host, task), { pumps: dead?.claims === task.claims });
  } catch (error) {
    return giveUpOn(site, transcript, messageOf(error));
  }
  if (dead) {
    const attempt = { id, claims: dead.claims };
    if (isAttempt(task, attempt)) logLostRequest(site.home, task, recorder.outputFile, dead.outcome);
    const outcome = { ...dead.outcome, warning: await recorder.finishLog() };
    await site.queue.write((tx) => finishDead(tx, attempt, outcome, thisProcess()));
    if (isCustom(task.handler)) await sleep(LATE_WRITE_MS);
  }
  await recorder.publish();
}

/** Ends the task without its handler, and says so in its record. */
export async function giveUpOn({ queue }: Site, { id, dead }: Transcript, problem: string): Promise<void> {
  const warning = `The handler could not be updated (${maskPasswords(problem)}).`;
  await queue.write(function* (tx) {
    if (dead) yield* finishDead(tx, { id, claims: dead.claims }, dead.outcome);
    const task = yield* tx.task(id);
    if (task?.uncopied) yield* markCopied(tx, task, warning);
  });
}
