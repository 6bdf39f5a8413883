import type { HostStatus } from '../../queue/hosts/membership.ts';
import { formatRelative } from '../output/format.ts';
import { type Cell, renderTable } from '../output/table.ts';

const COLUMNS = [{ title: 'HOST' }, { title: 'STATE' }, { title: 'BUSY' }, { title: 'GROUPS', minWidth: 10 }];

export function renderHosts(hosts: HostStatus[]): string[] {
  if (hosts.length === 0) return ['No host has joined, so each machine that uses the queue runs its tasks.'];
  const rows = hosts.map((host): Cell[] => [
    host.isThisHost ? `${host.name} (this one)` : host.name,
    stateOf(host),
    `${host.busy}/${host.slots}`,
    host.groups?.join(', ') ?? 'all',
  ]);
  return renderTable(COLUMNS, rows);
}

function stateOf({ up, seenAt }: HostStatus): Cell {
  if (up) return { text: 'up', color: 'green' };
  return { text: seenAt === null ? 'down' : `down, last seen ${formatRelative(seenAt)}`, color: 'red' };
}
