// Converts one file to Brotli. An attempt that fails leaves no half-written target, so it is safe to retry.
import { createReadStream, createWriteStream } from 'node:fs';
import { rename, rm, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createBrotliCompress } from 'node:zlib';

export default async function convert(handler, { source, target }) {
  const { size } = await stat(source);
  const draft = `${target}.${handler.getTaskId()}.tmp`;

  async function* reportProgress(pieces) {
    let read = 0;
    for await (const piece of pieces) {
      yield piece;
      read += piece.length;
      await handler.setPercent((100 * read) / size);
    }
  }

  try {
    const output = createWriteStream(draft);
    await pipeline(createReadStream(source), reportProgress, createBrotliCompress(), output, {
      signal: handler.signal,
    });
    await rename(draft, target);
    return { before: size, after: output.bytesWritten };
  } finally {
    await rm(draft, { force: true });
  }
}
