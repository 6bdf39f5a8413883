export default (): number => process.pid;
