// Hosts are managers with homes, names and project folders of their own, on one real replica set.
import { after, before } from 'node:test';
import { skipWithoutOwnMongod, startMongod } from '../../support/mongod.js';
import { sandbox } from '../../support/sandbox.js';
import { until } from '../../support/until.js';

export const options = { skip: skipWithoutOwnMongod };

/** One server for a file's tests. It is `shared.mongod` once they run. */
export function sharedMongod() {
  const shared = {};
  before(async () => {
    if (!options.skip) shared.mongod = await startMongod({ replicaSet: true });
  });
  after(() => shared.mongod?.close());
  return shared;
}

/** `client` only submits. Every box gets its own copy of `files`. */
export async function cluster(t, mongod, files = {}, { leaseMs = '' } = {}) {
  const url = mongod.newUrl();
  const newBox = async (name, { queue = url, env } = {}) => {
    const box = await sandbox(t, { queue, env: { TASKFORK_HOST: name, TASKFORK_LEASE_MS: String(leaseMs), ...env } });
    for (const [file, text] of Object.entries(files)) box.write(file, text);
    return box;
  };
  const client = await newBox('client');
  const hosts = async () => JSON.parse((await client.cli(['manager', 'status', '--json'])).stdout).hosts;

  const join = async (name, { flags = [], ...settings } = {}) => {
    const box = await newBox(name, settings);
    const { output } = box.startCli(['manager', 'start', '--foreground', '--root', box.dir, ...flags]);
    await until(() => output.stderr + output.stdout);
    return box;
  };
  const joinAll = (...names) => Promise.all(names.map((name) => join(name)));

  /** Runs the body of an async function in a script of the client's, and gives what it returns. */
  const submit = async (body, settings) =>
    JSON.parse(await client.script(`console.log(JSON.stringify(await (async () => { ${body} })()));`, settings));
  const wait = (id) => client.manager.waitForTask(id, 120_000);
  return { url, client, hosts, join, joinAll, submit, wait };
}
