// The child's end of `callIn`.
import { pathToFileURL } from 'node:url';

const [file, name, params] = process.argv.slice(2);
const exports = await import(pathToFileURL(file));
const result = await exports[name](JSON.parse(params));
process.stdout.write(JSON.stringify(result ?? null), () => process.exit(0));
