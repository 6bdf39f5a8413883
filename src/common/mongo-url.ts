import { InvalidInputError } from './errors.ts';

const URL_SHAPE = /^mongodb(?:\+srv)?:\/\/(?:[^\s@/?]*@)?[^\s@/?]+(?:\/(?<database>[^\s@/?]*))?(?:\?\S*)?$/;
const DEFAULT_DATABASE = 'taskfork';

/** The message never quotes the value: a password in a malformed URL cannot be told from the rest. */
export function expectMongoUrl(value: unknown, label: string): string {
  if (typeof value === 'string' && URL_SHAPE.test(value.trim())) return value.trim();
  throw new InvalidInputError(
    `${label} must be a URL such as mongodb://localhost:27017/app. Percent-encode any @ : / ? or space in its password.`,
  );
}

export function databaseOf(url: string): string {
  return decodeURIComponent(URL_SHAPE.exec(url)?.groups?.database || DEFAULT_DATABASE);
}

/** The servers and the database. URLs that differ in anything else lead to the same data. */
export function addressOf(url: string): string {
  const servers = url.replace(/^.*?:\/\/(?:[^@/?]*@)?|[/?].*$/g, '');
  return `${servers.toLowerCase()}/${databaseOf(url)}`;
}

/** The URL for a message: no password, and no query, which can hold secrets too. */
export function showUrl(url: string): string {
  return url.replace(/(:\/\/[^:@]*:).*@/, '$1***@').replace(/\?.*/, '');
}

/** The defaults that the URL does not set itself. */
export function unlessInUrl<Options extends object>(url: string, defaults: Options): Partial<Options> {
  const query = new URLSearchParams(url.split('?')[1]?.toLowerCase());
  return Object.fromEntries(Object.entries(defaults).filter(([key]) => !query.has(key.toLowerCase()))) as Options;
}
