import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ChunkedLog } from '../../src/mongo/chunked-log.ts';
import { byteSink } from '../../src/recording/sinks.ts';
import { Spool } from '../../src/recording/spool.ts';
import { skipWithoutMongo, startMongod, withClient } from '../support/mongod.js';
import { sandbox } from '../support/sandbox.js';

test('output is stored once, whenever the append of a killed worker arrives', { skip: skipWithoutMongo }, async (t) => {
  const box = await sandbox(t, { queue: '' });
  const server = await startMongod();
  t.after(() => server.close());
  await withClient(server.url, async (database) => {
    // The late append lands before the successor's first call, its second, and so on.
    for (let lateAt = 0; lateAt < 4; lateAt++) {
      const log = new ChunkedLog((use) => use(database.collection('logs')), `task${lateAt}`);
      await log.append(Buffer.from('one\n'));
      const spool = new Spool(box.write(`spool${lateAt}`, 'one\ntwo\ntwo\n'));
      spool.noteDelivered(4);
      spool.noteInFlight({ logSize: 4, length: 4 });

      let calls = 0;
      const land = () => log.appendAt(4, Buffer.from('two\n'));
      const afterLateAppend =
        (method) =>
        async (...args) => {
          if (calls++ === lateAt) await land();
          return log[method](...args);
        };
      const [appendBytes, appendBytesAt, readBytes, logSize] = ['append', 'appendAt', 'read', 'size'].map(
        afterLateAppend,
      );
      const sink = byteSink({ appendBytes, appendBytesAt, readBytes, logSize });
      while (spool.undeliveredSize() > 0) await sink(spool, true);
      spool.close();
      await land();
      assert.equal(String(await log.read(0, 100)), 'one\ntwo\ntwo\n', `landing at call ${lateAt}`);
    }
  });
});
