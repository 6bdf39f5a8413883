import { FileHandler } from '../../handlers/file.ts';
import { JsonHandler } from '../../handlers/json.ts';
import { MongoHandler } from '../../handlers/mongo.ts';

export const BUILT_IN_HANDLERS = { file: FileHandler, json: JsonHandler, mongo: MongoHandler };
