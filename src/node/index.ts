export { type LearnOptions, type LearnResult, learnFile } from "./learn-file.js";
export { loadFile, saveFile } from "./model-file.js";
export { type PredictOptions, predictFile } from "./predict-file.js";
