import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TaskManager } from 'taskfork';
import { kill, processesWith } from './processes.js';
import { until } from './until.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(ROOT, 'bin/taskfork.js');
/** Whether each sandbox gets a MongoDB database as its queue. See scripts/test.js. */
const isOnMongo = process.env.TASKFORK_TEST_QUEUE === 'mongo';

/** For npm, which may need them to reach its registry. */
export const EXTRA_CERTIFICATES = process.env.NODE_EXTRA_CA_CERTS;
// Every other Node process of a test would read them for nothing.
delete process.env.NODE_EXTRA_CA_CERTS;
// The test runner sets it when it prints to a terminal, and what programs print would then have colours.
delete process.env.FORCE_COLOR;
// The developer's own queue is none of the tests' business.
for (const name of ['QUEUE', 'HOST', 'ROOT', 'GROUPS', 'LEASE_MS', 'SECRET', 'ADMIN_SECRET'])
  delete process.env[`TASKFORK_${name}`];

/**
 * A project folder with taskfork installed, and a home of its own.
 * When the test ends, the folder goes, and so does every process that was started with that home.
 */
export async function sandbox(t, { env = {}, queue } = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'taskfork-test-')));
  const server =
    isOnMongo && queue === undefined
      ? await (await import('./mongod.js')).startMongod({ replicaSet: true })
      : undefined;
  const box = new Sandbox(dir, env, queue ?? server?.url);
  t.after(() => box.destroy().finally(() => server?.close()));
  return box;
}

class Sandbox {
  #scripts = 0;

  constructor(dir, env, queue) {
    const { NODE_TEST_CONTEXT: _, ...inherited } = process.env;
    this.dir = dir;
    this.home = join(dir, 'home');
    this.env = { ...inherited, TASKFORK_HOME: this.home, TASKFORK_QUEUE: queue ?? '', ...env };
    /** Submits from the test's own process, with its directory and environment. */
    this.manager = new TaskManager({ home: this.home, queue });
    this.write('package.json', '{ "type": "module" }');
    mkdirSync(this.path('node_modules'));
    symlinkSync(ROOT, this.path('node_modules/taskfork'));
  }

  path(name) {
    return join(this.dir, name);
  }

  /** Returns the file's absolute path. */
  write(name, text = '') {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
    return this.path(name);
  }

  /** Makes another install of taskfork in that folder, and returns the path of its command. */
  copyPackage(folder) {
    for (const name of ['bin', 'dist', 'package.json']) {
      cpSync(join(ROOT, name), this.path(`${folder}/${name}`), { recursive: true });
    }
    symlinkSync(join(ROOT, 'node_modules'), this.path(`${folder}/node_modules`));
    return this.path(`${folder}/bin/taskfork.js`);
  }

  /** A missing file reads as empty. */
  read(name) {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), 'utf8') : '';
  }

  lines(name) {
    return this.read(name).split('\n').filter(Boolean);
  }

  /** Starts a program. The child has `output`, which grows, and `done`, which gives `{ code, signal, stdout, stderr }`. */
  start(program, args, { env, input, ...options } = {}) {
    const child = spawn(program, args, { cwd: this.dir, env: { ...this.env, ...env }, ...options });
    child.output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name]?.setEncoding('utf8').on('data', (text) => {
        child.output[name] += text;
      });
    }
    child.stdin?.on('error', () => {}).end(input);
    child.done = once(child, 'close').then(([code, signal]) => ({ code, signal, ...child.output }));
    return child;
  }

  /** Starts an ES module that has taskfork's everyday names imported. */
  startScript(source, options) {
    const imports = "import { Task, TaskManager, FileHandler, JsonHandler, Handler } from 'taskfork';";
    return this.start(process.execPath, [this.write(`script-${++this.#scripts}.js`, `${imports}\n${source}`)], options);
  }

  /** Runs such a script to its end, and gives what it printed. It must succeed. */
  async script(source, options) {
    const { code, stdout, stderr } = await this.startScript(source, options).done;
    if (code !== 0) throw new Error(`The script exited with ${code}:\n${stderr}`);
    return stdout.trim();
  }

  startCli(args, options) {
    return this.start(process.execPath, [CLI, ...args], options);
  }

  cli(args, options) {
    return this.startCli(args, options).done;
  }

  async statusOf(id) {
    return (await this.manager.getTaskStatus(id)).status;
  }

  async log(id) {
    return (await (await this.manager.attach(id)).readLog()).text;
  }

  untilLog(id, text) {
    return until(async () => (await this.log(id)).includes(text));
  }

  /** Resolves to the record. */
  untilStatus(id, status) {
    return until(async () => {
      const record = await this.manager.getTaskStatus(id);
      return record.status === status && record;
    });
  }

  /** The processes with this home whose command lines hold the text, such as `taskfork:manager` or `sleep`. */
  processes(text = '') {
    return processesWith(`TASKFORK_HOME=${this.home}`).filter(({ command }) => command.includes(text));
  }

  /** Waits for a manager, kills it, and resolves once it is gone. */
  async killManager() {
    const { pid } = await until(() => this.processes('taskfork:manager')[0]);
    kill(pid);
    await until(() => this.processes('taskfork:manager').every((manager) => manager.pid !== pid));
  }

  /** As a reboot would. */
  async killEverything() {
    await until(() => {
      const found = this.processes();
      for (const signal of ['SIGSTOP', 'SIGKILL']) for (const { pid } of found) kill(pid, signal);
      return found.length === 0;
    });
  }

  async destroy() {
    await this.manager.close();
    await this.killEverything();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
