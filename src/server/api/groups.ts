import type { Client } from '../../client/client.ts';
import { type GroupSummary, summarizeGroup } from '../../client/metrics.ts';

/** A page of groups, by name. Each `Task.group()` can make a new one, so there may be any number. */
export async function listGroups(client: Client, page: { after?: string; limit: number }): Promise<GroupSummary[]> {
  return (await client.read((tx) => tx.scan('group', page))).map(([, group]) => summarizeGroup(group));
}
