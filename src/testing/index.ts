export { type ConformanceTest, conformanceTests, type HandlerFactory } from './conformance.ts';
export { MemoryHandler, type MemoryHandlerOptions } from './memory-handler.ts';
export { type InlineOptions, type InlineRun, runInline } from './run-inline.ts';
