import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { unlessMissing } from '../common/errors.ts';

const STRICT_MARK = /["']use strict["']|(^|;)[ \t]*(import|export)\b(?! *\()/m;

/** Whether a function was written outside strict mode. V8 does not tell that of an arrow function. */
export function isSloppy(text: string, expression: string, script: string): boolean {
  const code = /\.c?js$/.test(script) ? (unlessMissing(() => readFileSync(script, 'utf8')) ?? '') : '';
  const isInSloppyScript = code.includes(text) && code.includes('require(') && !STRICT_MARK.test(code);
  return isInSloppyScript || !isValidInStrictMode(expression);
}

function isValidInStrictMode(expression: string): boolean {
  try {
    new Script(`'use strict'; (${expression}\n)`);
    return true;
  } catch {
    return false;
  }
}
