/** What changes a learner's shape after a row: new features, codes, knots, postponed steps, or a new start. */
import { addCode } from "../features/admission.js";
import type { Change } from "../features/changes.js";
import type { Encoder } from "../features/encoder.js";
import * as at from "../step/layout.js";
import { HAS_FRACTION, HAS_NEGATIVE } from "../step/noise.js";
import { restartNumber } from "../step/numbers.js";
import { wake } from "../step/postponed.js";
import { BOTTOM, bulkAfter, NEVER, observe, RANKS, RUNNER_UP, SCALE, TIMES, TOP } from "../step/scales.js";
import type { Arena } from "./arena.js";
import type { Prior } from "./priors.js";
import { Tails } from "./tails.js";
import { blankArena, inherit, postponing, withFeatures, withMoreKnots } from "./weights.js";

interface Parts {
  readonly encoder: Encoder;
  readonly arena: Arena;
  readonly priors: readonly Prior[];
  readonly trees?: { forget(): void };
  tails: Tails;
}

/** Follows what the kernel and the encoder found in the row last learned. */
export function restructure(learner: Parts, changes: Change[]): void {
  const { arena, encoder, tails } = learner;
  const events = arena.m[at.EVENTS];
  arena.m[at.EVENTS] = 0;
  if (events & at.INFLATED) tails.inflate(arena.m[at.INFLATED_BY]);
  if (events & at.FOUND_CODE) addCodes(learner, changes);
  const hasGrown = encoder.dense.size > arena.m[at.SIZE];
  // A new feature is no sign of drift. Its leverage is high, and brings the next solve forward.
  const postpones = (events & at.MAY_POSTPONE) > 0 || (hasGrown && arena.m[at.IS_POSTPONING] > 0);
  if (hasGrown) {
    wake(arena.m);
    const grown = withFeatures(arena.m, encoder.dense);
    if (grown !== arena.m) arena.replace(grown);
  }
  if (postpones) arena.replace(postponing(arena.m));
  const { m } = arena;
  tails.cover(m[at.SCORES], encoder.tail.size);
  for (const change of changes) {
    if (change.kind === "number") observe(m, m[at.SCALES] + SCALE * change.index, change.value);
    if (change.kind === "indicator") inherit(m, change.slot, change.standIn);
    tails.apply(change, m);
  }
  changes.length = 0;
  if (events & at.NEEDS_KNOTS) arena.replace(withMoreKnots(m));
  if (events & (at.JUMPED | at.FALSE_START)) learner.trees?.forget();
  if (events & at.FALSE_START) startOver(learner);
}

/** Gives each code that the row held an indicator. The number's other values are then learned anew, without it. */
function addCodes({ arena, encoder }: Parts, changes: Change[]): void {
  const { m } = arena;
  for (let index = 0; index < m[at.NUMBERS]; index++) {
    const [cell, scale] = [m[at.CELLS] + at.CELL * index, m[at.SCALES] + SCALE * index];
    for (const [side, sign] of [
      [TOP, 1],
      [BOTTOM, -1],
    ]) {
      const value = m[cell + at.VALUE];
      const place = m.subarray(scale + side, scale + side + RANKS).indexOf(sign * value);
      const bulk = place < 0 ? 0 : bulkAfter(m, scale, side, place);
      if (bulk === 0) continue;
      const middle = (sign * (m[scale + side + bulk] - m[scale + TOP + BOTTOM - side + RUNNER_UP])) / 2;
      const times = scale + side + TIMES + place;
      if (addCode(encoder, index, value, m[times], changes)) restartNumber(m, cell, scale, middle);
      else m[times] = -NEVER;
    }
  }
}

/** Forgets all but the features and their scales. */
function startOver(learner: Parts): void {
  const { arena, encoder, priors } = learner;
  const old = arena.m;
  const m = withFeatures(blankArena(old[at.FAMILY], old[at.SCORES], priors), encoder.dense);
  m.set(old.subarray(old[at.SCALES], old[at.SCALES] + SCALE * old[at.NUMBERS]), m[at.SCALES]);
  for (const field of [at.HAS_TREES, HAS_NEGATIVE, HAS_FRACTION]) m[field] = old[field];
  arena.replace(m);
  learner.tails = new Tails(priors);
  learner.tails.cover(m[at.SCORES], encoder.tail.size);
}
