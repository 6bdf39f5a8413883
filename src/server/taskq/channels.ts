// A channel is a group, and its tasks are those in it that came through these routes.
import { expectKey, refuse } from '../../common/expect.ts';
import { UNFINISHED_STATUSES } from '../../common/types.ts';
import type { Steps } from '../../queue/contract.ts';
import { listTasks } from '../../queue/listing.ts';
import { countUnfinished } from '../../queue/records.ts';
import type { StoredTask } from '../../queue/task.ts';
import type { Transaction } from '../../queue/transaction.ts';
import { checkField, Refusal } from '../replies.ts';

export const TASKQ_TAG = 'taskq';

const GROUP_PREFIX = 'http:';
const MAX_CHANNEL_LENGTH = 500;

export const groupOf = (channel: string): string => GROUP_PREFIX + channel;
/** Apart from the channel, which a slow callback would otherwise hold up. */
export const callbackGroupOf = (channel: string): string => `http-callback:${channel}`;

export function expectChannel(given: unknown): string {
  return checkField('channel', () => {
    const channel = typeof given === 'string' ? given.trim() : given;
    if (typeof channel !== 'string' || channel.length > MAX_CHANNEL_LENGTH) {
      refuse('The channel', `one name of up to ${MAX_CHANNEL_LENGTH} characters`, given);
    }
    if (channel.includes(',')) {
      const remedy = 'Use a name without one, or list several channels with /list?collection=a,b.';
      throw new Refusal(
        400,
        'channel',
        `The channel ${JSON.stringify(channel)} has a comma, which separates channels. ${remedy}`,
      );
    }
    return expectKey(channel, 'The channel');
  });
}

/** The channels in a comma list, which may be given several times. */
export function expectChannels(given: string | string[]): string[] {
  const named = String(given)
    .split(',')
    .filter((channel) => channel.trim());
  // A list of blanks is refused, lest it pass for "all".
  if (named.length === 0) {
    throw new Refusal(
      400,
      'channel',
      'The list of channels is empty. Name one, such as "default", or leave the parameter out to mean all.',
    );
  }
  return [...new Set(named.map(expectChannel))];
}

/** The channels whose groups have unfinished tasks. */
export function* busyChannels(tx: Transaction): Steps<string[]> {
  const groups = yield* tx.scan('group', { prefix: GROUP_PREFIX });
  return groups
    .filter(([, { current }]) => countUnfinished(current) > 0)
    .map(([name]) => name.slice(GROUP_PREFIX.length));
}

export interface Page {
  tasks: StoredTask[];
  /** Where the next page starts, if there may be one. */
  above: number | undefined;
}

/** A channel's unfinished tasks, in order of arrival. */
export function* unfinishedIn(
  tx: Transaction,
  channel: string,
  above = 0,
  limit = Number.MAX_SAFE_INTEGER,
): Steps<Page> {
  const tasks = yield* listTasks(tx, { group: groupOf(channel), statuses: UNFINISHED_STATUSES, above, limit });
  return { tasks: tasks.filter(({ tag }) => tag === TASKQ_TAG), above: tasks[limit - 1]?.seq };
}
