// Bundles the dashboard into dist/dashboard, with the licences of the packages that end up in it.
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const OUTDIR = 'dist/dashboard';

export async function buildDashboard() {
  const { metafile } = await build({
    entryPoints: [
      { in: 'src/dashboard/main.tsx', out: 'app' },
      { in: 'src/dashboard/styles/index.css', out: 'app' },
      { in: 'src/dashboard/index.html', out: 'index' },
      { in: 'src/dashboard/icon.svg', out: 'icon' },
    ],
    outdir: OUTDIR,
    tsconfig: 'src/dashboard/tsconfig.json',
    loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
    assetNames: '[name]',
    banner: { js: '/*! Includes other packages: see licenses.txt. */' },
    bundle: true,
    minify: true,
    metafile: true,
    format: 'esm',
    target: ['chrome118', 'firefox118', 'safari17'],
    logLevel: 'warning',
  });
  const folders = Object.keys(metafile.inputs).flatMap((file) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  writeFileSync(
    `${OUTDIR}/licenses.txt`,
    [...new Set(folders)]
      .sort()
      .map(noticeOf)
      .join(`\n${'-'.repeat(80)}\n\n`),
  );
}

function noticeOf(folder) {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  return `${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, 'utf8').trim()}\n`;
}
