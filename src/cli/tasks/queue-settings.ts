// What `concurrency`, `pause` and `resume` change.
import type { Command } from 'commander';
import { type GroupSummary, type Metrics, summarizeGroup } from '../../client/metrics.ts';
import { zeroCounts } from '../../queue/records.ts';
import type { TaskManager } from '../../task/task-manager.ts';
import { note, printJson } from '../output/print.ts';
import { escapeText } from '../output/text.ts';
import { managerOf, wantsJson } from '../session.ts';

export async function settingsOf(manager: TaskManager, name: string | undefined): Promise<Metrics | GroupSummary> {
  if (name === undefined) return manager.getMetrics();
  const group = await manager.client.read((tx) => tx.get('group', name));
  return summarizeGroup(group ?? { name, current: zeroCounts(), busy: 0, waiting: 0 });
}

/** Says how things stand after a change. `describe` goes on from "The queue" or "The group". */
export async function reportSettings(
  command: Command,
  group: string | undefined,
  describe: (settings: Metrics | GroupSummary) => string,
): Promise<void> {
  const settings = await settingsOf(managerOf(command), group);
  if (wantsJson(command)) return printJson(settings);
  const isEmpty = group !== undefined && Object.values(settings.current).every((count) => count === 0);
  const subject =
    group === undefined ? 'The queue' : `The group "${group}"${isEmpty ? ', which has no tasks yet,' : ''}`;
  note(escapeText(`${subject} ${describe(settings)}`));
}
