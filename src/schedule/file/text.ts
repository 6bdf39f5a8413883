import { readFileSync, statSync } from 'node:fs';
import { codeOf, InvalidInputError, messageOf } from '../../common/errors.ts';

const MAX_FILE_BYTES = 16 * 1024 * 1024;

export function readScheduleText(path: string): string {
  try {
    if (statSync(path).size > MAX_FILE_BYTES) throw new Error('it is over the limit of 16 MiB. Split it');
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const problems: Record<string, string> = {
      ENOENT: 'there is no such file. Check the path',
      ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8. Save it as UTF-8',
    };
    throw new InvalidInputError(`${path} can't be read: ${problems[codeOf(error) ?? ''] ?? messageOf(error)}.`);
  }
}
