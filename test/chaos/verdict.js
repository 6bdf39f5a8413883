import { inspect } from 'node:util';

const EXAMPLES = 2;

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].map(([value, count]) => `${count} ${value}`).join(', ');
}

/** Enough to find the cause, since the run's files go with it. */
function describe({ task, id, attempts, cancelling, cancelled, records: [record], handlerStatus, log }) {
  const evidence = attempts.map(
    (lines) => `${lines[0].attempt}: ${lines.map(({ event, at }) => `${event}@${at}`).join(' ')}`,
  );
  const history = record?.history.map(({ error, ...attempt }) => JSON.stringify({ ...attempt, error: error?.message }));
  const queue = record && { status: record.status, waitingFor: record.waitingFor, warning: record.warning, history };
  const facts = { task, id, evidence, cancelling, cancelled, queue, handlerStatus, log: log?.slice(-600) };
  return inspect(facts, { depth: 3, breakLength: 160 }).replace(/^/gm, '    ');
}

/** `objections` are about tasks, and `problems` about the run as a whole. */
export function printVerdict({ dossiers, kills, objections, problems }) {
  const all = [...dossiers.values()];
  const stored = all.filter(({ records }) => records.length > 0);
  console.log(`${stored.length} tasks: ${tally(stored.map(({ task }) => task.kind))}`);
  console.log(
    `  ${all.filter(({ id }) => id).length} acknowledged; ${tally(stored.map(({ records }) => records[0].status))}`,
  );
  console.log(`  ${all.flatMap(({ attempts }) => attempts).length} attempts left evidence`);
  console.log(`${kills.length} kills: ${tally(kills.map(({ role }) => role))}`);
  console.log(`  ${kills.filter(({ inStreak }) => inStreak).length} during a streak of empty tasks`);
  console.log(`${all.filter(({ cancelled }) => cancelled !== undefined).length} cancels\n`);

  for (const rule of new Set(objections.map((objection) => objection.rule))) {
    const cases = objections.filter((objection) => objection.rule === rule);
    for (const { keys } of cases.slice(0, EXAMPLES)) {
      console.log(`Broken: ${keys.join(' and ')} ${rule}`);
      for (const key of new Set(keys)) console.log(describe(dossiers.get(key)));
    }
    if (cases.length > EXAMPLES) console.log(`  and ${cases.length - EXAMPLES} more like that`);
  }
  for (const problem of problems) console.log(`Broken: ${problem}`);
  if (objections.length + problems.length === 0) console.log('Every rule held.');
}
