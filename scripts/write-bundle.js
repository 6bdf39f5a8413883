import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { transform } from 'esbuild';

/**
 * Writes esbuild's chunks in the form that Node 20 starts soonest: CommonJS, which esbuild cannot split into by itself,
 * with its bytecode. An entry is a line that calls loader.cjs, and a public one has an ES module in front of that, so
 * `import` and `require` give the same classes.
 */
export async function writeBundle({ outputFiles, metafile }, { entries, publicEntries }) {
  mkdirSync('dist');
  copyFileSync('scripts/loader.cjs', 'dist/loader.cjs');
  for (const { path, text } of outputFiles) writeFileSync(path, await toCommonJs(text));
  writeBytecode(outputFiles.map(({ path }) => basename(path)));

  for (const name of entries) {
    writeFileSync(
      `dist/${name}.cjs`,
      unlessBundled(`module.exports = require('./loader.cjs').load('entry-${name}.cjs');`),
    );
  }
  for (const name of publicEntries) {
    const { exports } = metafile.outputs[`dist/entry-${name}.cjs`];
    const load = `process.getBuiltinModule('node:module').createRequire(import.meta.url)('./${name}.cjs')`;
    writeFileSync(
      `dist/${name}.js`,
      `${unlessBundled(`var all = ${load};`)}export const { ${exports.join(', ')} } = all;\n`,
    );
  }
}

/** In a bundler's output an entry does not find the files beside it. */
function unlessBundled(statement) {
  const remedy = '\nIf a bundler has taken taskfork in, mark it as external: it starts its workers from its own files.';
  return `try {\n  ${statement}\n} catch (error) {\n  error.message += ${JSON.stringify(remedy)};\n  throw error;\n}\n`;
}

async function toCommonJs(text) {
  const withoutImportCalls = text
    .replace(/\bcreateRequire\d*\(import\.meta\.url\)/, 'require')
    // esbuild would export through getters, which slow each call from one chunk to another.
    .replace(/^export (\{[^}]*\});$/m, (_, names) => `module.exports = ${names.replace(/(\S+) as (\w+)/g, '$2: $1')};`)
    .replace(/\bimport\(("\.\/[^"]+")\)/g, 'Promise.resolve(require($1))')
    .replace(/(?<=(await|return|=>|[=(]) ?)import\(/g, 'importModule(');
  const { code } = await transform(withoutImportCalls, { format: 'cjs', target: 'node20.19' });
  return `'use strict';\n${code}`;
}

function writeBytecode(names) {
  const { bytecodeFile, compile } = createRequire(import.meta.url)('../dist/loader.cjs');
  for (const name of names) {
    mkdirSync(dirname(bytecodeFile(name)), { recursive: true });
    // Functions too are compiled now, not at their first call. The flags must be as usual again when that is stored.
    setFlagsFromString('--no-lazy');
    const script = compile(name);
    setFlagsFromString('--lazy');
    writeFileSync(bytecodeFile(name), script.createCachedData());
  }
}
