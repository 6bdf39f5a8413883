// Bundles the entry points into dist/. With --types it writes the type declarations too.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { buildCommander } from './build-commander.js';
import { buildDashboard } from './build-dashboard.js';
import { fewChunks } from './few-chunks.js';

rmSync('dist', { recursive: true, force: true });

await build({
  entryPoints: {
    index: 'src/index.ts',
    testing: 'src/testing/index.ts',
    server: 'src/server/index.ts',
    cli: 'src/cli/main.ts',
    worker: 'src/worker/main.ts',
    manager: 'src/manager/main.ts',
    lease: 'src/worker/lease/thread.ts',
    scribe: 'src/recording/scribe.ts',
  },
  plugins: [
    fewChunks({
      src: ['src/index.ts', 'src/recording/transcribe.ts', 'src/process/kill.ts'],
      'src/cli': ['program', 'commands/add', 'commands/list', 'commands/status'].map((name) => `src/cli/${name}.ts`),
    }),
  ],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
});

await import('./write-schema.js');
await buildCommander();
await buildDashboard();

if (process.argv.includes('--types')) execFileSync('node_modules/.bin/tsc', { stdio: 'inherit' });
