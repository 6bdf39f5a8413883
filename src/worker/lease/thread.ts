// The entry of a worker's second thread. It renews the lease however the task treats its own event loop.
import { type MessagePort, parentPort, receiveMessageOnPort } from 'node:worker_threads';
import { steadyNow } from '../../common/clock.ts';
import { Home } from '../../home/home.ts';
import { MongoConnection } from '../../mongo/connection.ts';
import { MongoLeases } from '../../queue/mongo/leases.ts';
import { abandon, type News, type Terms } from './terms.ts';

const TICK_MS = 100;
const RENEW_AT = 1 / 6;
const GIVE_UP_AT = 1 / 2;

const home = new Home();
// The driver loads at the first renewal, which a worker with short tasks never gets to.
const leases = new MongoLeases(MongoConnection.to(home.queueUrl as string));
/** From its claim until its outcome is stored. */
const held = new Map<string, Terms>();
/** One that has ended can do no harm, and its result is worth waiting for. */
const running = new Map<string, Terms>();
let renewed = { sentAt: -Infinity, storedAt: -Infinity };
let isRenewing = false;

function readNews(): void {
  for (;;) {
    const received = receiveMessageOnPort(parentPort as MessagePort);
    if (!received) return;
    for (const news of received.message as News[]) {
      if ('began' in news) for (const attempts of [held, running]) attempts.set(news.marker, news.began);
      else running.delete(news.marker);
      if ('is' in news && news.is === 'reported') held.delete(news.marker);
    }
  }
}

function usedShareOf({ since, leaseMs }: Terms): number {
  return (steadyNow() - Math.max(since, renewed.sentAt)) / leaseMs;
}

function abandonIfAny(isLost: (terms: Terms) => boolean): void {
  readNews();
  if ([...running.values()].some(isLost)) abandon(home, [...running.keys()]);
}

async function renew(name: string): Promise<void> {
  const sentAt = steadyNow();
  isRenewing = true;
  const storedAt = await leases.renew(name).catch(() => undefined);
  isRenewing = false;
  if (storedAt === undefined) return;
  // A machine that has slept does not see that on its own clock.
  abandonIfAny(({ startedAt, leaseMs }) => storedAt - Math.max(startedAt, renewed.storedAt) >= leaseMs);
  renewed = { sentAt, storedAt };
}

setInterval(() => {
  abandonIfAny((terms) => usedShareOf(terms) >= GIVE_UP_AT);
  const due = [...held.values()].find((terms) => usedShareOf(terms) >= RENEW_AT);
  if (due && !isRenewing) renew(due.name);
}, TICK_MS);
parentPort?.postMessage('ready');
