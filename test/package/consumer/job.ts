export default (_handler: unknown, { n }: { n: number }): number => n * 2;
