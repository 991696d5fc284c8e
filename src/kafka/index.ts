export type { ClusterOptions } from "./client/options.js";
export { type ReadStateOptions, readState, type StoredState } from "./read-state.js";
export type { WorkerOptions } from "./settings.js";
export { runWorker } from "./worker.js";
