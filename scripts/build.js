// Bundles the entry points into dist/. With --types it writes the type declarations too.
import { copyFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { buildDashboard } from './build-dashboard.js';
import { fewChunks } from './few-chunks.js';
import { writeBundle } from './write-bundle.js';
import { writeTypes } from './write-types.js';

rmSync('dist', { recursive: true, force: true });

const BUNDLED = ['commander', 'node-gyp-build'];

/** What a worker for JavaScript needs. Every process loads it, and all but workers load the rest of the library too. */
const WORKER_CORE = ['worker/script/worker', 'worker/shift', 'queue/open', 'recording/transcribe', 'home/environments'];

const entryPoints = {
  index: 'src/index.ts',
  testing: 'src/testing/index.ts',
  server: 'src/server/index.ts',
  cli: 'src/cli/main.ts',
  worker: 'src/worker/main.ts',
  manager: 'src/manager/main.ts',
  lease: 'src/worker/lease/thread.ts',
  scribe: 'src/recording/scribe.ts',
  schedule: 'src/schedule/file/thread.ts',
};

const bundle = await build({
  entryPoints,
  entryNames: 'entry-[name]',
  // Bundled, because finding and reading their files would cost every command several milliseconds.
  alias: Object.fromEntries(BUNDLED.map((name) => [name, `./node_modules/${name}/index.js`])),
  plugins: [
    fewChunks([
      [/^src\//, WORKER_CORE.map((name) => `src/${name}.ts`)],
      [/^src\/(?!worker\/(main|supervised))/, ['src/index.ts']],
      [
        /^src\/cli/,
        ['program', 'commands/add', 'commands/list', 'commands/status'].map((name) => `src/cli/${name}.ts`),
      ],
    ]),
  ],
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  write: false,
  metafile: true,
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
});

const publicEntries = ['index', 'server', 'testing'];
await writeBundle(bundle, { entries: Object.keys(entryPoints), publicEntries });
for (const name of BUNDLED) copyFileSync(`node_modules/${name}/LICENSE`, `dist/${name}.LICENSE`);
await import('./write-schema.js');
await buildDashboard();

if (process.argv.includes('--types')) writeTypes(entryPoints, publicEntries);
