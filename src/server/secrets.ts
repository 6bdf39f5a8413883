import { randomBytes } from 'node:crypto';
import { linkSync } from 'node:fs';
import { codeOf, InvalidInputError, StorageError } from '../common/errors.ts';
import { readTextFile, removeFile, replaceFile } from '../common/files.ts';
import type { Home } from '../home/home.ts';

export interface Secrets {
  /** Opens the TaskQ routes, and nothing else. */
  secret: string;
  /** Opens every route. */
  adminSecret: string;
}

/** Each secret is the one given, else the one in its variable, else the one that the home keeps. */
export function secretsOf(home: Home, given: Partial<Secrets>): Secrets {
  const { TASKFORK_SECRET, TASKFORK_ADMIN_SECRET } = process.env;
  return {
    secret: expectSecret(given.secret ?? (TASKFORK_SECRET || keptSecret(home, 'secret')), 'The secret'),
    adminSecret: expectSecret(
      given.adminSecret ?? (TASKFORK_ADMIN_SECRET || keptSecret(home, 'admin-secret')),
      'The admin secret',
    ),
  };
}

function expectSecret(secret: unknown, label: string): string {
  if (typeof secret === 'string' && secret.trim()) return secret.trim();
  throw new InvalidInputError(`${label} must be text that is not blank. Leave it out to use one that taskfork makes.`);
}

function keptSecret(home: Home, name: string): string {
  const file = home.path(name);
  let secret: string;
  try {
    secret = readTextFile(file) ?? makeSecret(home, file);
  } catch (error) {
    throw home.unusable(error);
  }
  if (!secret.trim())
    throw new StorageError(`${file} is empty. Write a secret into it, or delete it to get a new one.`);
  return secret;
}

function makeSecret(home: Home, file: string): string {
  const draft = `${file}.${process.pid}`;
  home.create();
  replaceFile(draft, `${randomBytes(32).toString('hex')}\n`, { sync: true });
  try {
    // A link never replaces a file, so servers that start together agree on one secret.
    linkSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    removeFile(draft);
  }
  return readTextFile(file) as string;
}
