/** All that a user can read from a home. */
export async function snapshot(manager) {
  const tasks = [];
  for (const { id } of await manager.listTasks()) {
    const handler = await manager.attach(id);
    tasks.push({ ...(await manager.getTaskStatus(id)), log: await handler.readLog(), values: await handler.get() });
  }
  // The number of slots depends on the machine.
  const { concurrency: _, ...metrics } = await manager.getMetrics();
  return { tasks, metrics, groups: await manager.getGroups() };
}
