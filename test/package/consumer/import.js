import { Task } from 'taskfork';

const id = await Task.run(async (_handler, { n }) => n * 2, { n: 21 });
console.log((await Task.wait(id)).result);
