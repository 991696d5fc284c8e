export type { Action } from "./actions.js";
export { Bandit, type BanditOptions, type Decision, type Prospect } from "./bandit.js";
export { Choice, type LoggedChoice } from "./choice.js";
