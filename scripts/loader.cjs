// Ships as dist/loader.cjs, and loads the package's other files as `require` would. Where the build ran on this same
// V8, it uses the bytecode from then, and skips the parsing that is otherwise a quarter of a short task's time.
const { existsSync, readFileSync } = require('node:fs');
const { Script } = require('node:vm');

const bytecodeFile = (name) =>
  `${__dirname}/bytecode/${process.versions.v8}-${process.platform}-${process.arch}/${name}`;
const modules = new Map();

function compile(name) {
  const cachedData = existsSync(bytecodeFile(name)) ? readFileSync(bytecodeFile(name)) : undefined;
  const source = `(function (module, require, importModule) {${readFileSync(`${__dirname}/${name}`, 'utf8')}\n})`;
  // Bytecode keeps the name that it was compiled under, so that is no path. Stack traces show it.
  return new Script(source, { filename: `taskfork:${name}`, cachedData });
}

function requireOwn(path) {
  return path.startsWith('./') ? load(path.slice(2)) : (process.getBuiltinModule(path) ?? require(path));
}

requireOwn.resolve = require.resolve;

function load(name) {
  if (!modules.has(name)) {
    const module = { exports: {} };
    modules.set(name, module);
    compile(name).runInThisContext()(module, requireOwn, (path) => import(path));
  }
  return modules.get(name).exports;
}

module.exports = { bytecodeFile, compile, load };
