import { refuse } from '../common/expect.ts';
import { newId } from '../common/ids.ts';
import { type BatchItem, copyOfDraft, draftOf } from './options.ts';
import type { SubmitOptions } from './submitter.ts';
import type { TaskManager } from './task-manager.ts';
import { TaskSet } from './task-set.ts';

/** Tasks that are stored together and run independently. */
export class TaskBatch extends TaskSet {
  readonly id: string = newId();

  constructor(tasks: readonly BatchItem[], { manager }: { manager?: TaskManager } = {}) {
    super(manager);
    if (!Array.isArray(tasks)) refuse('A batch', 'an array of tasks', tasks);
    this.drafts = Array.from(tasks, (item) => copyOfDraft(draftOf(item)));
  }

  protected submitOptions(): SubmitOptions {
    return { isList: true, amend: (spec) => void Object.assign(spec, { batch: this.id }) };
  }
}
