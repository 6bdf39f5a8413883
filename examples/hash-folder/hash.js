// The job. It runs in a process of its own, and reports through its handler.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, relative } from 'node:path';

export default async function hashFolder(handler, { folder }) {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  const whole = createHash('sha256');
  let bytes = 0;

  for (const [index, file] of files.sort().entries()) {
    const hash = createHash('sha256');
    for await (const piece of createReadStream(file, { signal: handler.signal })) {
      hash.update(piece);
      bytes += piece.length;
    }
    const line = `${hash.digest('hex')}  ${relative(folder, file)}`;
    whole.update(`${line}\n`);
    await handler.writeLog(line);
    await handler.setPercent((100 * (index + 1)) / files.length);
  }
  return { files: files.length, bytes, sha256: whole.digest('hex') };
}
