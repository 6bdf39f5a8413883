import { expectStatuses } from '../../client/listing.ts';
import { InvalidInputError } from '../../common/errors.ts';
import { STATUSES, type Status } from '../../common/types.ts';

const OTHER_SPELLINGS = new Map([
  ['running', 'processing'],
  ['canceled', 'cancelled'],
]);

/** The statuses that the items of `--status` select. `~completed` means all but that. */
export function selectStatuses(items: readonly string[]): Status[] {
  const names = items.map((item) => item.replace(/^~/, '').toLowerCase());
  const named = expectStatuses(names.map((name) => OTHER_SPELLINGS.get(name) ?? name));
  const negated = items.filter((item) => item.startsWith('~'));
  if (negated.length === 0) return named;
  if (negated.length === items.length) return STATUSES.filter((status) => !named.includes(status));
  throw new InvalidInputError(
    `--status ${items.join(',')} could mean two things. Put ~ before each status to leave out, or before none.`,
  );
}
