import { syncBuiltinESMExports } from 'node:module';

/** Replaces a function of one of Node's modules while `use` runs, also for those that have imported it by name. */
export async function withReplaced(module, name, replacement, use) {
  const original = module[name];
  module[name] = (...args) => replacement(original, ...args);
  syncBuiltinESMExports();
  try {
    return await use();
  } finally {
    module[name] = original;
    syncBuiltinESMExports();
  }
}
