// Gathers, for each planned task, what it and its callers wrote and what the queue says.
import { readEvidence } from './evidence.js';

const READ_AT_ONCE = 20;

/**
 * A dossier has the `task` as planned and its `unit`, the `id` if one was acknowledged, its `attempts`, each a list of
 * its lines of evidence, the places of `cancelling` and `cancelled`, and the queue's `records` under its name.
 */
export function compileDossiers(units, evidence, records) {
  const dossiers = new Map(
    units.flatMap((unit) => unit.tasks.map((task) => [task.key, { task, unit, attempts: [], records: [] }])),
  );
  for (const line of evidence) {
    const dossier = dossiers.get(line.key);
    if (line.event === 'acknowledged') dossier.id = line.attempt;
    else if (line.event.startsWith('cancel')) dossier[line.event] = line.at;
    else if (line.event === 'start') dossier.attempts.push([line]);
    else dossier.attempts.findLast(([first]) => first.attempt === line.attempt).push(line);
  }
  for (const record of records) dossiers.get(record.name).records.push(record);
  return dossiers;
}

/** The same from a run's files and queue, with each stored task's `log`, and its status as its handler has it. */
export async function gatherDossiers(units, folder, manager) {
  const records = [];
  for (
    let page = await manager.listTasks();
    page.length > 0;
    page = await manager.listTasks({ before: page.at(-1).id })
  ) {
    records.push(...page);
  }
  const dossiers = compileDossiers(units, readEvidence(folder), records);

  const unread = records.values();
  const readHandlers = async () => {
    for (const { id, name } of unread) {
      const handler = await manager.attach(id);
      Object.assign(dossiers.get(name), {
        log: (await handler.readLog()).text,
        handlerStatus: await handler.get('status'),
      });
    }
  };
  await Promise.all(Array.from({ length: READ_AT_ONCE }, readHandlers));
  return dossiers;
}
