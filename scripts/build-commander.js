import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

/** Ships commander as one file. Finding and reading its seven would cost every command about 5 ms. */
export function buildCommander() {
  return build({
    entryPoints: ['node_modules/commander/index.js'],
    outfile: 'dist/commander.cjs',
    banner: { js: `/*! commander\n${readFileSync('node_modules/commander/LICENSE', 'utf8')}*/` },
    bundle: true,
    minifyWhitespace: true,
    platform: 'node',
    logLevel: 'warning',
  });
}
