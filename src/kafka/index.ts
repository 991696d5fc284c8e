export type { ClusterOptions } from "./client.js";
export { type ReadStateOptions, readState, type StoredState } from "./read-state.js";
export type { WorkerOptions } from "./settings.js";
export { runWorker } from "./worker.js";
