// The rules. What ran, and when, is known only from the evidence: the queue's records are claims to check against it.
import { logLine } from './evidence.js';
import { GROUP_LIMITS } from './plan.js';

const FINAL = ['completed', 'failed', 'cancelled'];

const has = (attempt, event) => attempt.some((line) => line.event === event);
const statusOf = (dossier) => dossier.records[0]?.status;
const wasKilled = ({ error, signal }) => signal === 'SIGKILL' || error?.name === 'WorkerLostError';
const siblingsOf = ({ unit }, dossiers) => unit.tasks.map(({ key }) => dossiers.get(key));

/** The task that this one was submitted to run after. */
function predecessorOf(dossier, dossiers) {
  const siblings = dossier.unit.call === 'chain' ? siblingsOf(dossier, dossiers) : [];
  return siblings[siblings.indexOf(dossier) - 1];
}

function hadCauseToCancel(dossier, dossiers) {
  const { call, allowsFailures } = dossier.unit;
  const failsTogether = call === 'group' && !allowsFailures;
  return (
    dossier.cancelling !== undefined ||
    (failsTogether && siblingsOf(dossier, dossiers).some((sibling) => statusOf(sibling) === 'failed')) ||
    (call === 'chain' && ['failed', 'cancelled'].includes(predecessorOf(dossier, dossiers)?.records[0]?.status))
  );
}

/** Each is true of a task that breaks it. */
const TASK_RULES = {
  'was acknowledged and then lost': ({ id, records }) => id && records[0]?.id !== id,
  'ran without being stored': ({ attempts, records }) => attempts.length > 0 && records.length === 0,
  'was stored twice': ({ records }) => records.length > 1,
  'was stored without the rest of its submission': (dossier, dossiers) =>
    dossier.unit.call !== 'chain' && !dossier.records[0] !== !dossiers.get(dossier.unit.tasks[0].key).records[0],
  'was left unfinished': ({ records: [record] }) => record && !FINAL.includes(record.status),
  'ran more often than its attempts allow': ({ task, attempts }) => attempts.length > task.attempts,
  'ran more often than the queue counted': ({ attempts, records: [record] }) => attempts.length > record?.attempts,
  'counts as completed, but no attempt got to its end': (dossier) =>
    statusOf(dossier) === 'completed' && !dossier.attempts.some((attempt) => has(attempt, 'end')),
  'has a result that is not its own': ({ task, records: [record] }) =>
    record?.status === 'completed' && record.work.kind === 'module' && record.result !== task.key,
  'failed with attempts left': ({ task, records: [record] }) =>
    record?.status === 'failed' && record.attempts !== task.attempts,
  'had an attempt fail for no reason': ({ task, records: [record] }) =>
    !task.trouble &&
    record?.history
      .slice(0, record.status === 'cancelled' ? -1 : undefined)
      .some((past) => past.error && !wasKilled(past)),
  'was cancelled for no reason': (dossier, dossiers) =>
    statusOf(dossier) === 'cancelled' && !hadCauseToCancel(dossier, dossiers),
  'did not stay cancelled': (dossier) => dossier.cancelled !== undefined && statusOf(dossier) !== 'cancelled',
  // A request that has been sent can't be called back.
  'ran on after its cancel had returned': ({ task, attempts, cancelled }) =>
    task.kind !== 'http' && attempts.flat().some(({ at }) => at > cancelled),
  'started before the task that it runs after had ended': (dossier, dossiers) =>
    dossier.attempts.length > 0 &&
    predecessorOf(dossier, dossiers)
      ?.attempts.flat()
      .every(({ event, at }) => event !== 'end' || at > dossier.attempts[0][0].at),
  "has another task's line in its log": ({ task, log = '' }) =>
    log.match(/chaos \S+/g)?.some((start) => start !== `chaos ${task.key}`),
  'has a line missing from its log, or there twice': ({ task, attempts, log = '' }) =>
    attempts.some((attempt) =>
      attempt
        .filter(({ event }) => event === 'step')
        .some((line, step) => log.split(`${logLine(task.key, line.attempt, step)}\n`).length !== 2),
    ),
  'has another status in its handler': (dossier) => dossier.handlerStatus !== statusOf(dossier),
};

/** The tasks of the first attempts that were under way together in greater number than the limit. */
function findCrowd(dossiers, limit) {
  const attempts = dossiers.flatMap(({ attempts }) => attempts).sort(([a], [b]) => a.at - b.at);
  let underWay = [];
  for (const attempt of attempts) {
    underWay = [...underWay.filter((other) => other.at(-1).at > attempt[0].at), attempt];
    if (underWay.length > limit) return underWay.map(([{ key }]) => key);
  }
  return undefined;
}

function* crowds(all) {
  // The receiver may hear of a request after its sender's death, and so at any time.
  const local = all.filter(({ task }) => task.kind !== 'http');
  for (const dossier of local) yield ['had two attempts at once', findCrowd([dossier], 1)];
  for (const lock of new Set(local.map(({ task }) => task.lock).filter(Boolean))) {
    yield [
      'held one lock at once',
      findCrowd(
        local.filter(({ task }) => task.lock === lock),
        1,
      ),
    ];
  }
  for (const [group, limit] of Object.entries(GROUP_LIMITS)) {
    yield [
      "ran at once beyond their group's limit",
      findCrowd(
        local.filter(({ task }) => task.group === group),
        limit,
      ),
    ];
  }
}

/** A worker runs one JavaScript task at a time, so a kill may cost one attempt, and no attempt is lost without one. */
function* unexplainedDeaths(all, kills) {
  const suicides = all.flatMap(({ attempts }) => attempts.filter((attempt) => has(attempt, 'dies')));
  const killedPids = [...kills.map(({ pid }) => pid), ...suicides.map(([{ attempt }]) => Number.parseInt(attempt, 10))];
  for (const { task, records } of all) {
    const [record] = records;
    if (record?.work.kind !== 'module' || record.status === 'cancelled' || task.trouble === 'hangs') continue;
    for (const { pid } of record.history.filter(wasKilled)) {
      if (killedPids.includes(pid)) killedPids.splice(killedPids.indexOf(pid), 1);
      else yield ['lost an attempt that no kill accounts for', [task.key]];
    }
  }
}

/** Each `{ rule, keys }` that is broken. */
export function judge(dossiers, kills) {
  const all = [...dossiers.values()];
  const broken = Object.entries(TASK_RULES).flatMap(([rule, isBrokenBy]) =>
    all.filter((dossier) => isBrokenBy(dossier, dossiers)).map(({ task }) => [rule, [task.key]]),
  );
  return [...broken, ...crowds(all), ...unexplainedDeaths(all, kills)].flatMap(([rule, keys]) =>
    keys ? { rule, keys } : [],
  );
}
