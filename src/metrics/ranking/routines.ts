/** Portable. The entry points of the ranking metrics' kernel. */
export { addRows, drawCells } from "./cells.js";
export { mergeDownwards, traceCurve } from "./precision.js";
export { areaUnderRoc, mergeEvenly } from "./roc.js";
export { sort } from "./sort.js";
