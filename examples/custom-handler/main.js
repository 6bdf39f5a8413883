// A handler of your own, in the script that launches the task: the log is a flat file, and the values are in MongoDB.
//
//   node examples/custom-handler/main.js mongodb://localhost:27017/demo [log folder]
import { appendFile, mkdir, open, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { MongoClient } from 'mongodb';
import { Handler, Task } from 'taskfork';

export class HybridHandler extends Handler {
  // Other processes import this module, and build the handler again from its options: { url, dir }.
  static module = import.meta.url;

  async open() {
    await mkdir(this.options.dir, { recursive: true, mode: 0o700 });
    this.client = await MongoClient.connect(this.options.url, { serverSelectionTimeoutMS: 10_000 });
    this.values = this.client.db().collection('task_values');
    await this.values.createIndex({ task: 1, key: 1 }, { unique: true });
  }

  async close() {
    await this.client.close();
  }

  async writeLog(message) {
    await appendFile(this.logFile, `${message}\n`, { mode: 0o600 });
  }

  // The bytes from the offset are enough. taskfork works out the next offset, and keeps characters whole.
  async readLog(offset = 0, maxBytes = 1024 * 1024) {
    const file = await open(this.logFile).catch((error) => (error.code === 'ENOENT' ? null : Promise.reject(error)));
    if (!file) return '';
    try {
      const { buffer, bytesRead } = await file.read({ buffer: Buffer.allocUnsafe(maxBytes), position: offset });
      return buffer.subarray(0, bytesRead);
    } finally {
      await file.close();
    }
  }

  // One document for each key, with the value as JSON text, so that any key and any value can be stored.
  async set(key, value) {
    const json = JSON.stringify(value ?? null);
    await this.values.updateOne({ task: this.getTaskId(), key }, { $set: { json } }, { upsert: true });
  }

  async get(key, fallback) {
    const task = this.getTaskId();
    if (key === undefined) {
      const rows = await this.values.find({ task }).toArray();
      return Object.fromEntries(rows.map((row) => [row.key, JSON.parse(row.json)]));
    }
    const row = await this.values.findOne({ task, key });
    return row ? JSON.parse(row.json) : fallback;
  }

  async remove() {
    await this.values.deleteMany({ task: this.getTaskId() });
    await rm(this.logFile, { force: true });
  }

  get logFile() {
    return join(this.options.dir, `${encodeURIComponent(this.getTaskId())}.log`);
  }
}

async function countPrimes(handler, { below, steps }) {
  const isPrime = (number) => {
    for (let divisor = 2; divisor * divisor <= number; divisor++) if (number % divisor === 0) return false;
    return true;
  };
  let primes = 0;
  for (let step = 1, number = 2; step <= steps; step++) {
    for (; number < (below * step) / steps; number++) if (isPrime(number)) primes++;
    await handler.writeLog(`${primes} primes below ${number}`);
    await handler.setPercent((100 * step) / steps);
  }
  return { primes };
}

// The task's process imports this file for the class, and must not launch a task of its own.
if (!Task.isImporting) {
  const [url, dir = 'task-logs'] = process.argv.slice(2);
  if (!url) {
    console.error('Usage: node main.js <MongoDB URL> [log folder]');
    process.exit(2);
  }
  const id = await Task.run(new HybridHandler({ url, dir: resolve(dir) }), countPrimes, { below: 1e6, steps: 5 });

  const handler = await Task.attach(id);
  for await (const text of handler.tail()) process.stdout.write(text);
  console.log(id, await handler.get('status'), await handler.get('result'));
}
