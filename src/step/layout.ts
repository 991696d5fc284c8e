/**
 * Portable. Where a learner's numbers stand in its arena: a header at fixed positions, and then sections whose length
 * depends on the features and the classes. learner/sections.ts lays those out, and notes their starts in the header.
 */
import { family, scoreCount } from "../family/families.js";
import { type Family, READING } from "../family/family.js";
import { factorsLength } from "../kernel/factors.js";
import { type int, type Memory, wholeOf } from "../kernel/platform.js";

// The shape.
export const FAMILY = 0;
/** One for a number or for two classes, and else one for each class. */
export const SCORES = 1;
/** The filters of each score: the steady one, and with drift the slow and the fast one. */
export const MEMBERS = 2;
/** The weights of a filter, of which the first is the intercept, and the room for them. */
export const SIZE = 3;
export const CAPACITY = 4;
/** How many of the weights are those of numbers. The others' features are indicators. */
export const NUMBERS = 5;
export const KNOTS = 6;
/** 1 if trees correct the scores between `read` and `conclude`. */
export const HAS_TREES = 7;

// The starts of the sections.
export const SCALES = 8;
export const CELLS = 9;
/** The row as the filters see it, and A⁻¹x. */
export const X = 10;
export const K = 11;
export const VECTORS = 12;
export const FACTORS = 13;
export const READINGS = 14;
/** For each score: the targets' running mean, which is the constant's prediction, and the blend's latest error. */
export const CONSTANT = 15;
export const LATEST_ERRORS = 16;
export const SCRATCH = 17;
export const FORECAST = 18;
export const MEMO = 19;
export const LIVE_RESIDUALS = 20;
export const FROZEN_RESIDUALS = 21;

// The row in hand.
export const TARGET = 22;
export const WEIGHT = 23;
/** 1 if the readings hold what the row's tail features add. */
export const HAS_TAIL = 24;
/** Which forecast the label judges: one of `JUDGES_…`. */
export const JUDGES = 25;
/** 1 while one class's labels come much later than another's, so that their order is no evidence of drift. */
export const IS_SELECTIVE = 26;
/** 1 if a number of the row was clipped, and the variance that this hides. */
export const IS_CLIPPED = 27;
export const HIDDEN = 28;
/** How many times the usual noise this row's features foretell. */
export const NOISE_FACTOR = 29;
/** What learning the row leaves for the caller to do: a sum of the events below. */
export const EVENTS = 30;
/** With `INFLATED`, what the variances have been multiplied by. */
export const INFLATED_BY = 31;
/** Each member's moderation on this row. */
export const MODERATIONS = 32;
/** The logarithm of `NOISE_FACTOR`, before it is held to the widest. */
export const FORETOLD = 35;

/** For each member, a prior record. */
export const PRIORS = 36;

// What has been learned.
export const ROWS = 48;
/** The weight of the rows behind `CONSTANT`, with that of its prior. */
export const CONSTANT_WEIGHT = 49;
export const USUAL_MODERATIONS = 50;
export const SAMPLE_WEIGHTS = 53;
export const FLOOR = 56;
export const NOISE = 60;
export const OUTLIERS = 72;
export const BACKTEST = 76;
/** The floor of rows with far values. */
export const FAR_FLOOR = 96;
/** How far the target's level last jumped, or 0 once it is back. */
export const LAST_JUMP = 103;
export const BLEND = 104;
export const POSTPONEMENT = 148;
/** 1 while steps are postponed. Their section starts here, and has vectors of this width, or 0 before they ever were. */
export const IS_POSTPONING = 157;
export const POSTPONED = 158;
export const POSTPONED_WIDTH = 159;
/** The least and the greatest target. */
export const ENDS = 160;
export const HEADER = 164;

export const JUDGES_FORECAST = 0;
export const JUDGES_MEMO = 1;
export const JUDGES_NOTHING = 2;

/** The variances have changed their unit. */
export const INFLATED = 1;
/** A number has a value that is a code. */
export const FOUND_CODE = 2;
/** The target has moved to another level. */
export const JUMPED = 4;
/** The first targets were wild, and nothing that was learned from them holds. */
export const FALSE_START = 8;
/** There are errors enough to sort more finely by the size of the prediction. */
export const NEEDS_KNOTS = 16;
/** Steps may be postponed, once there is room for that. */
export const MAY_POSTPONE = 32;

// A number's cell: its value or NaN, the deviations by which it was clipped, and its weight's slot.
export const VALUE = 0;
export const EXCESS = 1;
export const SLOT = 2;
export const CELL = 3;

// The vectors of weights. The first foretells the noise. Then each score has the backtest's three, and its filters'.
export const STEADY_COPY = 0;
export const SLOW_COPY = 1;
export const SLOW_AVERAGE = 2;
export const FIRST_FILTER = 3;

// The scratch arrays, each with an entry for every score.
export const CONSTANT_SCORES = 0;
export const STEADY_SCORES = 1;
export const LIVE_SCORES = 2;
export const STEADY_COPY_SCORES = 3;
export const SLOW_COPY_SCORES = 4;
export const FROZEN_SCORES = 5;
export const WORK = 6;
/** One for each member. */
export const MEMBER_SCORES = 7;
export const MEMBER_MEANS = 10;
/** One for each of the backtest's candidates. */
export const CANDIDATES = 13;
export const SCRATCH_ARRAYS = 27;

// A forecast holds all that a label judges, so a copy of it is a late label's memo: the rows learned before it, the
// scale of its error, arrays of means with an entry for every score, and last the blend's lines.
export const FORECAST_ROWS = 0;
export const FORECAST_SCALE = 1;
export const CONSTANT_MEANS = 0;
export const STEADY_MEANS = 1;
export const LIVE_MEANS = 2;
export const OUTPUT_MEANS = 3;
export const LINES = 4;

export function intAt(m: Memory, field: int): int {
  return wholeOf(m[field]);
}

export function scoresOf(m: Memory): int {
  return scoreCount(wholeOf(m[SCORES]));
}

export function familyOf(m: Memory): Family {
  return family(intAt(m, FAMILY));
}

export function vectorCount(m: Memory): int {
  return 1 + scoresOf(m) * (FIRST_FILTER + intAt(m, MEMBERS));
}

export function vectorAt(m: Memory, score: int, which: int): int {
  return intAt(m, VECTORS) + (1 + score * (FIRST_FILTER + intAt(m, MEMBERS)) + which) * intAt(m, CAPACITY);
}

export function factorsAt(m: Memory, score: int, member: int): int {
  return intAt(m, FACTORS) + (score * intAt(m, MEMBERS) + member) * factorsLength(intAt(m, CAPACITY));
}

/** A member's readings stand together, as its family wants them. */
export function readingAt(m: Memory, score: int, member: int): int {
  return intAt(m, READINGS) + READING * (member * scoresOf(m) + score);
}

export function scratchAt(m: Memory, array: int): int {
  return intAt(m, SCRATCH) + array * scoresOf(m);
}

export function meansAt(m: Memory, forecast: int, array: int): int {
  return forecast + 2 + array * scoresOf(m);
}

export function raise(m: Memory, event: int): void {
  m[EVENTS] = intAt(m, EVENTS) | event;
}
