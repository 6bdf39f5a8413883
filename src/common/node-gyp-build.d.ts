declare module 'node-gyp-build' {
  /** Loads the native addon of the package in this folder. */
  export default function loadAddon(packageFolder: string): typeof import('@photostructure/sqlite');
}
