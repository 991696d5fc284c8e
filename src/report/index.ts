export type { RaceOptions } from "../race/entrants.js";
export { Race } from "../race/race.js";
export { Recorder } from "../race/recorder.js";
export type { LearnerResult, Results } from "../race/results.js";
export { renderReport } from "./html.js";
