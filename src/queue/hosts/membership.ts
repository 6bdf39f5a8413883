import { InvalidInputError } from '../../common/errors.ts';
import type { Home } from '../../home/home.ts';
import type { Cluster } from '../cluster.ts';
import { openSite, type Site } from '../open.ts';
import { enrol, members, strikeOff } from '../transitions/hosts.ts';
import { slotsInUse } from '../transitions/slots.ts';
import { managerLeaseName } from './lease.ts';
import { type HostOptions, savedSettings, saveSettings, settingsFrom } from './settings.ts';

export interface HostStatus {
  name: string;
  /** Whether its manager has been heard from in the last few seconds. */
  up: boolean;
  seenAt: number | null;
  /** The only groups that it serves. */
  groups: readonly string[] | null;
  slots: number;
  /** Its slots in use. A group's own slots are not counted. */
  busy: number;
  isThisHost: boolean;
}

const DOWN_AFTER_MS = 10_000;

/** Makes this host one that runs a shared queue's tasks, until it leaves. The local queue needs no joining. */
export async function joinQueue(home: Home, options: HostOptions): Promise<void> {
  if (!home.queueUrl) {
    const flag = (['host', 'root', 'groups'] as const).find((name) => options[name] !== undefined);
    if (!flag) return;
    throw new InvalidInputError(`--${flag} is for a queue that several hosts share. Set TASKFORK_QUEUE or --queue.`);
  }
  home.create();
  saveSettings(home, { ...settingsFrom(options), hasJoined: true });
  await withSite(home, ({ queue }) => queue.write(enrol));
}

/** Says whether this host had joined. */
export async function leaveQueue(home: Home): Promise<boolean> {
  const settings = home.queueUrl ? savedSettings(home) : undefined;
  if (!settings) return false;
  saveSettings(home, { ...settings, hasJoined: false });
  await withSite(home, ({ queue }) => queue.write((tx) => strikeOff(tx, tx.host.id)));
  return Boolean(settings.hasJoined);
}

/** The hosts that have joined, by name. The local queue has no such list. */
export async function listHosts(home: Home): Promise<HostStatus[] | undefined> {
  return home.queueUrl ? withSite(home, readHosts) : undefined;
}

async function readHosts({ queue, cluster }: Site): Promise<HostStatus[]> {
  const { joined, summary, now } = await queue.read(function* (tx) {
    return { joined: yield* members(tx), summary: tx.summary, now: tx.now };
  });
  const renewals = await (cluster as Cluster).leases.renewals(joined.map(({ id }) => managerLeaseName(id)));
  const hosts = joined.map(({ id, name, groups, defaultSlots }): HostStatus => {
    const seenAt = renewals.get(managerLeaseName(id)) ?? null;
    return {
      name,
      up: seenAt !== null && now - seenAt < DOWN_AFTER_MS,
      seenAt,
      groups: groups ?? null,
      slots: summary.concurrency ?? defaultSlots,
      busy: slotsInUse(summary, id),
      isThisHost: id === queue.host.id,
    };
  });
  return hosts.sort((a, b) => a.name.localeCompare(b.name));
}

async function withSite<T>(home: Home, use: (site: Site) => Promise<T>): Promise<T> {
  const site = await openSite(home);
  return use(site).finally(() => site.queue.close());
}
