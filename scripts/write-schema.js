// Writes dist/schema.json, for editors, from the definition that checks a schedule file.
import { writeFileSync } from 'node:fs';
import { toJsonSchema } from '@valibot/to-json-schema';
import { tsImport } from 'tsx/esm/api';

const { fileSchema } = await tsImport('../src/schedule/file/schema.ts', import.meta.url);

const schema = toJsonSchema(fileSchema, {
  typeMode: 'input',
  // What JSON Schema can't say is left to taskfork's own check.
  ignoreActions: ['check'],
  // An editor may read a bare date as a Date, or as text.
  overrideSchema: ({ valibotSchema }) => (valibotSchema.type === 'date' ? { type: 'string' } : undefined),
});
writeFileSync('dist/schema.json', `${JSON.stringify({ title: 'taskfork schedule file', ...schema }, null, 2)}\n`);
