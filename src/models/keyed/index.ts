export { type Admission, type Joined, LabelJoin, type LabelJoinOptions } from "./join.js";
export type { Joinable } from "./joinable.js";
export type { Key } from "./key.js";
export { KeyedClassifier, type KeyedOptions, KeyedRegressor, keyed } from "./keyed.js";
export type { JoinCounts } from "./ledger.js";
