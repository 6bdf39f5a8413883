declare module 'node-gyp-build' {
  const addons: {
    /** The file of the native addon of the package in this folder. */
    resolve(packageFolder: string): string;
  };
  export default addons;
}
