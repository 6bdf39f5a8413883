import { relative, resolve } from 'node:path';

/**
 * An esbuild plugin that keeps start-up quick. Node pays about a millisecond for each module file, and esbuild cuts a
 * new chunk wherever two entry points share a different part of the code. So every entry point, lazy ones included,
 * is made to import the hubs whose pattern fits its path, and all that a hub reaches stays in one chunk.
 */
export function fewChunks(hubsByPattern) {
  const hubsOf = (file) => hubsByPattern.flatMap(([pattern, hubs]) => (pattern.test(relative('.', file)) ? hubs : []));

  return {
    name: 'few-chunks',
    setup(build) {
      build.onResolve({ filter: /^(\.|src\/)/ }, ({ kind, path, resolveDir }) => {
        if (kind === 'entry-point' || kind === 'dynamic-import') {
          return { path: resolve(resolveDir, path), suffix: '?entry' };
        }
      });
      build.onLoad({ filter: /\.ts$/ }, ({ path, suffix }) => {
        if (suffix !== '?entry') return;
        const imports = hubsOf(path).map((hub) => `import ${JSON.stringify(resolve(hub))};`);
        return { contents: [...imports, `export * from ${JSON.stringify(path)};`].join('\n'), loader: 'ts' };
      });
    },
  };
}
