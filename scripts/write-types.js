import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';

/**
 * Writes the declarations in the shape of the code: one CommonJS set, behind a file beside each public entry.
 * Under `module: node16`, TypeScript would not let CommonJS import the declarations of an ES module.
 */
export function writeTypes(entryPoints, publicEntries) {
  execFileSync('node_modules/.bin/tsc', { stdio: 'inherit' });
  writeFileSync('dist/types/package.json', '{ "type": "commonjs" }\n');
  for (const name of publicEntries) {
    const text = `/// <reference types="node" />\nexport * from './types/${entryPoints[name].replace(/ts$/, 'js')}';\n`;
    for (const extension of ['d.ts', 'd.cts']) writeFileSync(`dist/${name}.${extension}`, text);
  }
}
