// jiti's Babel knows nothing of tsconfig.json. It would initialise fields in another order than tsc, overwrite inherited
// ones, and refuse decorated ones. So tsc goes first, for the files where the two can differ: it is slow to load.
import { SourceMap } from 'node:module';
import type { TsConfigJson } from 'get-tsconfig';
import type { TransformOptions } from 'jiti';
import { requireLazily } from '../../common/require.ts';
import type { Untyped } from '../../common/types.ts';

const DEPENDS_ON_COMPILER = /\b(class|namespace|using)\b/;

export function needsTsc({ ts, source, filename = '' }: TransformOptions): boolean {
  return Boolean(ts) && (filename.endsWith('x') || DEPENDS_ON_COMPILER.test(source));
}

/** What is left for Babel to do: JavaScript, with its imports and exports as they were. */
export function compiledByTsc(given: TransformOptions, settings: TsConfigJson.CompilerOptions): TransformOptions {
  const ts = requireLazily('typescript') as typeof import('typescript');
  const { ES2022, Latest } = ts.ScriptTarget;
  const { options } = ts.convertCompilerOptionsFromJson(settings, '');
  const { outputText, sourceMapText, diagnostics } = ts.transpileModule(given.source, {
    fileName: given.filename,
    reportDiagnostics: true,
    compilerOptions: {
      ...options,
      useDefineForClassFields: options.useDefineForClassFields ?? (options.target ?? Latest) >= ES2022,
      target: ES2022,
      module: ts.ModuleKind.Preserve,
      sourceMap: true,
      inlineSourceMap: false,
      rewriteRelativeImportExtensions: false,
    },
  });
  // The others are about settings that have no part in compiling one file.
  const mistake = diagnostics?.find(({ file }) => file);
  if (mistake) {
    const host = { getCurrentDirectory: () => '', getCanonicalFileName: String, getNewLine: () => '\n' };
    throw new SyntaxError(ts.formatDiagnostic(mistake, host).trim());
  }
  const plugins = [keepingLines(new SourceMap(JSON.parse(sourceMapText as string)))];
  return { ...given, source: outputText, ts: false, babel: { plugins, comments: false, inputSourceMap: false } };
}

/** Babel prints each node on the line that it came from. Given the lines of the TypeScript, stack traces are true to that. */
function keepingLines(map: SourceMap): (babel: Untyped) => object {
  const originOf = ({ line, column }: Untyped): object => {
    const entry: Untyped = map.findEntry(line - 1, column);
    return { line: (entry.originalLine ?? 0) + 1, column };
  };
  const relocate = (node: Untyped): void => {
    if (node.loc) node.loc = { start: originOf(node.loc.start), end: originOf(node.loc.start) };
  };
  return ({ types }) => ({ pre: ({ ast }: Untyped) => types.traverseFast(ast, relocate) });
}
