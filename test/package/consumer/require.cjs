const { Task } = require('taskfork');

Task.execute('./job.ts', { n: 21 })
  .then((id) => Task.wait(id))
  .then(({ result }) => console.log(result));
