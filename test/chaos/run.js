// Runs mixed tasks while their submitters, managers and workers are killed at random, and judges what the tasks wrote.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { skipWithoutMongo, startMongod } from '../support/mongod.js';
import { sandbox } from '../support/sandbox.js';
import { useScratchFolder } from '../support/scratch.js';
import { until } from '../support/until.js';
import { gatherDossiers } from './dossiers.js';
import { evidenceFile } from './evidence.js';
import { readFlags } from './flags.js';
import { judge } from './judge.js';
import { startReceiver } from './receiver.js';
import { Storm } from './storm.js';
import { printVerdict } from './verdict.js';

async function findLeftovers(hosts) {
  const find = () => hosts.flatMap((host) => host.processes());
  await until(() => find().length === 0).catch(() => {});
  return find().map(({ pid, command }) => `process ${pid} was left: ${command}`);
}

function findCrashes(hosts) {
  const logs = hosts.map((host) => host.read('home/taskfork.log')).filter((log) => /^\s+at /m.test(log));
  return logs.map((log) => `a manager or worker crashed:\n${log.slice(0, 3000)}`);
}

const flags = readFlags();
const folder = useScratchFolder('chaos');
for (const name of ['troubled', 'summons']) mkdirSync(join(folder, name));
writeFileSync(evidenceFile(folder), '');
process.env.TASKFORK_IDLE_MS = flags.queue === 'mongo' ? '4000' : '1000';

const isShared = flags.queue === 'mongo';
const mongod = skipWithoutMongo ? undefined : await startMongod({ replicaSet: isShared });
const queue = isShared ? mongod.url : '';
// The scratch folder's end is theirs too.
const hosts = await Promise.all(Array.from({ length: flags.hosts }, () => sandbox({ after() {} }, { queue })));

console.log(`Seed ${flags.seed}, on the ${flags.queue} queue with ${hosts.length} ${isShared ? 'hosts' : 'host'}.`);
if (!mongod) console.log(`MongoHandler is left out, because it ${skipWithoutMongo}.`);
const handlers = ['file', 'json', ...(mongod ? ['mongo'] : [])];
const storm = new Storm(hosts, {
  ...flags,
  folder,
  handlers,
  mongoUrl: mongod?.newUrl(),
  receiverUrl: await startReceiver(),
});
await storm.run();

const problems = [...storm.errors, ...(await findLeftovers(hosts)), ...findCrashes(hosts)];
const dossiers = await gatherDossiers(storm.units, folder, hosts[0].manager);
const objections = judge(dossiers, storm.kills);
printVerdict({ dossiers, kills: storm.kills, objections, problems });

for (const host of hosts) await host.destroy();
await mongod?.close();
process.exit(objections.length + problems.length === 0 ? 0 : 1);
