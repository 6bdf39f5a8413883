import { InvalidInputError } from '../../common/errors.ts';

/** The keys and indexes that lead to a value. */
export type KeyPath = readonly (string | number)[];

/** Something wrong at one place in a schedule. Whoever has the file's text adds the line. */
export class Mistake extends Error {
  readonly path: KeyPath;

  constructor(path: KeyPath, message: string) {
    super(message);
    this.path = path;
  }
}

/** Runs a check of the value at a path, so that its refusal says where that is. */
export function at<T>(path: KeyPath, check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw error instanceof InvalidInputError ? new Mistake(path, error.message) : error;
  }
}
