declare module 'node-gyp-build' {
  /** The file of the native addon of the package in this folder. */
  export function resolve(packageFolder: string): string;
}
