const EMPTY_KEY = '%';

/** Any string as a field name. MongoDB gives a meaning to `.` and `$`, and cannot hold NUL or half a surrogate pair. */
export function fieldOf(key: string): string {
  const escapeUnit = (unit: string): string => `%${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return key.replace(/[%.$\0\p{Cs}]|^_/gu, escapeUnit) || EMPTY_KEY;
}

export function keyOf(field: string): string {
  const unescapeUnit = (code: string): string => String.fromCharCode(Number.parseInt(code.slice(1), 16));
  return field === EMPTY_KEY ? '' : field.replace(/%[0-9a-f]{4}/g, unescapeUnit);
}
