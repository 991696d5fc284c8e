/** Portable. The entry points of the ranking metrics' kernel. */
export { drawGuide } from "./guide.js";
export { mergeDownwards, traceCurve } from "./precision.js";
export { areaUnderRoc, mergeEvenly } from "./roc.js";
export { sort } from "./sort.js";
