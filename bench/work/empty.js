// Its result shows that it ran, and in which process.
export default () => process.pid;
