// A custom handler as plain as users write them: two files for each task, and a Buffer from readLog.
import fs from 'node:fs';
import { join } from 'node:path';
import { Handler } from 'taskfork';

export class FlatFileHandler extends Handler {
  static module = import.meta.url;

  async writeLog(message) {
    fs.appendFileSync(this.path('log'), `${message}\n`);
  }

  readLog(offset, maxBytes) {
    const descriptor = fs.openSync(this.path('log'), 'a+');
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(maxBytes, fs.fstatSync(descriptor).size - offset)));
    fs.readSync(descriptor, bytes, { position: offset });
    fs.closeSync(descriptor);
    return bytes;
  }

  set(key, value) {
    fs.appendFileSync(this.path('values'), `${JSON.stringify([key, value])}\n`);
  }

  get(key, fallback) {
    const lines = fs.readFileSync(this.path('values'), { encoding: 'utf8', flag: 'a+' }).split('\n').slice(0, -1);
    const values = Object.fromEntries(lines.map((line) => JSON.parse(line)));
    if (key === undefined) return values;
    return Object.hasOwn(values, key) ? values[key] : fallback;
  }

  remove() {
    for (const kind of ['log', 'values']) fs.rmSync(this.path(kind), { force: true });
  }

  path(kind) {
    return join(this.options.dir, `${this.getTaskId()}.${kind}`);
  }
}
