// The entry of a manager that started by itself.
import { Home } from '../home/home.ts';
import { runManager } from './manager.ts';

await runManager(new Home(), { idlesOut: true });
process.exit(0);
