export type { RewardEstimate } from "./estimate.js";
export type { LogLine } from "./lines.js";
export type { Policy } from "./policy.js";
export { evaluatePolicy, type PolicyEstimate, PolicyLog, type PolicyOptions, type RankedPolicy } from "./policy-log.js";
