export { Race, type RaceOptions } from "../table/race.js";
export { Recorder } from "../table/recorder.js";
export type { LearnerResult, Results } from "../table/results.js";
export { renderReport } from "./html.js";
