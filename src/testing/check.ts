import type { Handler } from '../handler/handler.ts';

/** What one check works with. Every handler is open, and is closed when the check ends. */
interface Subject {
  /** The handler of a new task. */
  handler: Handler;
  /** Another handler of that task, as a second process would build it. */
  sameTask(): Promise<Handler>;
  otherTask(): Promise<Handler>;
}

/** Checks by name. */
export type Checks = Record<string, (subject: Subject) => Promise<void>>;
