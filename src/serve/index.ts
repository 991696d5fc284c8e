export { readDecisions, type ServedDecision } from "./decisions.js";
export { openService, type Service } from "./service.js";
export type { ServiceOptions } from "./settings.js";
