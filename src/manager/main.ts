// The entry of a manager that started by itself.
import { Home } from '../home/home.ts';
import { runManager } from './manager.ts';

runManager(new Home(), { idlesOut: true }).then(() => process.exit(0));
