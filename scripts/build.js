// Bundles the entry points into dist/. With --types it writes the type declarations too.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { buildDashboard } from './build-dashboard.js';

rmSync('dist', { recursive: true, force: true });

const shared = {
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
};

// Node pays for every file it loads, and each task starts a process, so the sources ship as a few shared chunks.
await build({
  entryPoints: {
    index: 'src/index.ts',
    testing: 'src/testing/index.ts',
    server: 'src/server/index.ts',
    worker: 'src/worker/main.ts',
    manager: 'src/manager/main.ts',
    scribe: 'src/recording/scribe.ts',
  },
  ...shared,
});

// Apart from the library, whose chunks would otherwise be cut wherever a command needs only a part of one.
await build({ entryPoints: { cli: 'src/cli/main.ts' }, chunkNames: 'cli-[name]-[hash]', ...shared });

await import('./write-schema.js');
await buildDashboard();

if (process.argv.includes('--types')) execFileSync('node_modules/.bin/tsc', { stdio: 'inherit' });
