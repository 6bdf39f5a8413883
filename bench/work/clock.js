export default () => Number(process.hrtime.bigint()) / 1e6;
