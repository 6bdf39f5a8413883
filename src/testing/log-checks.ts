import assert from 'node:assert/strict';
import { BINDING } from '../handler/binding.ts';
import { Handler } from '../handler/handler.ts';
import { DEFAULT_READ_BYTES, type LogChunk } from '../handler/read-log.ts';
import type { Checks } from './check.ts';

const LINES = ['plain', '', 'é ü ß', '日本語 🎉', 'two\nlines', ' padded '];
const LOG = `${LINES.join('\n')}\n`;

async function writeEach(handler: Handler, lines: string[]): Promise<void> {
  for (const line of lines) await handler.writeLog(line);
}

/** What the handler's own `readLog` says, in whichever form it answers. */
async function readBytes(handler: Handler, offset: number, maxBytes: number): Promise<Buffer> {
  const piece = await handler.readLog(offset, maxBytes);
  if (typeof piece === 'string' || ArrayBuffer.isView(piece)) return Buffer.from(piece);
  const { text, nextOffset } = (piece ?? {}) as Partial<LogChunk>;
  assert.ok(typeof text === 'string', 'readLog must give { text, nextOffset }, a string or a Buffer');
  assert.equal(
    nextOffset,
    offset + Buffer.byteLength(text),
    'nextOffset must be the offset plus the bytes of the text',
  );
  return Buffer.from(text);
}

/** The log from the offset to its end. It stops once it has more than expected, so a wrong handler cannot hang it. */
async function assertLog(
  handler: Handler,
  offset: number,
  expected: string,
  maxBytes = DEFAULT_READ_BYTES,
): Promise<void> {
  const pieces: Buffer[] = [];
  for (let length = 0; length <= Buffer.byteLength(expected); ) {
    const bytes = await readBytes(handler, offset + length, maxBytes);
    if (bytes.length === 0) break;
    pieces.push(bytes);
    length += bytes.length;
  }
  const text = Buffer.concat(pieces).toString();
  const show = (log: string): string => `${JSON.stringify(log.slice(0, 200))} (${Buffer.byteLength(log)} bytes)`;
  assert.ok(
    text === expected,
    `From byte offset ${offset}, readLog must give ${show(expected)}, but gave ${show(text)}`,
  );
}

export const logChecks: Checks = {
  async 'the log of a new task is empty'({ handler }) {
    await assertLog(handler, 0, '');
  },

  async 'writeLog appends the message and a newline, for other handlers to read'({ handler, sameTask }) {
    await writeEach(handler, LINES);
    await assertLog(await sameTask(), 0, LOG);
  },

  async 'readLog starts at its offset, which counts bytes'({ handler }) {
    await writeEach(handler, LINES);
    const characters = [...LOG];
    for (let index = characters.length; index >= 0; index--) {
      const offset = Buffer.byteLength(characters.slice(0, index).join(''));
      await assertLog(handler, offset, characters.slice(index).join(''));
    }
  },

  async 'readLog gives nothing past the end'({ handler }) {
    await handler.writeLog('short');
    await assertLog(handler, 1000, '');
  },

  async 'reads with a small maxBytes join into the log'({ handler }) {
    await writeEach(handler, LINES);
    for (const maxBytes of [5, 6, 7]) await assertLog(handler, 0, LOG, maxBytes);
  },

  async 'a second handler carries the log on, as a retry does'({ handler, sameTask }) {
    await handler.writeLog('first');
    await assertLog(handler, 0, 'first\n');
    await (await sameTask()).writeLog('second');
    await handler.writeLog('third');
    await assertLog(handler, 'first\n'.length, 'second\nthird\n');
  },

  async 'a line of 1 MiB reads back'({ handler }) {
    const line = '0123456789abcde€'.repeat(2 ** 16);
    await handler.writeLog(line);
    await assertLog(handler, 0, `${line}\n`);
  },

  async 'tail follows the log to its last byte'({ handler, sameTask }) {
    const follower = await sameTask();
    let hasEnded = false;
    follower[BINDING].queue = { hasEnded: () => hasEnded, onChange: () => () => {} };
    await handler.writeLog('early');

    let text = '';
    for await (const piece of follower.tail(0, { signal: AbortSignal.timeout(10_000) })) {
      text += piece;
      if (text.length > 100) break;
      if (!hasEnded) await handler.writeLog('läte');
      hasEnded = true;
    }
    assert.equal(text, 'early\nläte\n');
  },

  async 'tasks share neither log nor values'({ handler, otherTask }) {
    const other = await otherTask();
    await handler.writeLog('mine');
    await handler.set('owner', 'me');
    await assertLog(other, 0, '');
    assert.equal(await other.get('owner'), undefined);
  },

  async "remove, if the handler has one, deletes this task's data and no other's"({ handler, sameTask, otherTask }) {
    const other = await otherTask();
    for (const each of [handler, other]) {
      await each.writeLog('line');
      await each.set('key', 1);
    }
    await handler.remove();
    await assertLog(other, 0, 'line\n');
    assert.equal(await other.get('key'), 1);
    if (handler.remove === Handler.prototype.remove) return;

    const reader = await sameTask();
    await assertLog(reader, 0, '');
    assert.equal(await reader.get('key'), undefined);
    await assert.doesNotReject(async () => reader.remove(), 'remove must not fail when there is nothing to delete');
  },
};
