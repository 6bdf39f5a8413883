import assert from 'node:assert/strict';
import { MongoBackend } from '@agendajs/mongo-backend';
import { Agenda, InMemoryNotificationChannel } from 'agenda';
import { batchesOf, now, perSecond } from '../lib/figures.js';

export async function drain({ url, count, slots }) {
  const agenda = new Agenda({
    backend: new MongoBackend({ address: url }),
    // Without a channel it would find new jobs only by polling.
    notificationChannel: new InMemoryNotificationChannel(),
    defaultConcurrency: slots,
    maxConcurrency: slots,
  });
  const ran = new Set();
  agenda.define('empty', async (job) => void ran.add(String(job.attrs._id)));
  const finished = new Promise((resolve, reject) => {
    let completed = 0;
    agenda.on('complete', () => ++completed === count && resolve());
    agenda.on('fail', reject).on('error', reject);
  });
  await agenda.start();

  const startedAt = now();
  for (const numbers of batchesOf(count)) await Promise.all(numbers.map(() => agenda.now('empty')));
  await finished;
  const rate = perSecond(count, now() - startedAt);
  assert.equal(ran.size, count);
  return rate;
}
