/** Portable. Finds out when the drifting filters earn nothing, so that they may sleep and steps be postponed. */
import type { int, Memory } from "../kernel/platform.js";
import { elapsed } from "./filters.js";
import { STEADY_SHARE } from "./floor.js";
import {
  familyOf,
  HAS_TREES,
  MAY_POSTPONE,
  MEMBERS,
  meansAt,
  OUTPUT_MEANS,
  POSTPONEMENT,
  ROWS,
  raise,
  SCORES,
  SIZE,
  STEADY_MEANS,
  TARGET,
  WEIGHT,
} from "./layout.js";

/** A trial's rows, counted by their information, and the losses of the last of them without and with the drifting filters. */
export const TRIAL_ROWS = POSTPONEMENT;
const STEADY_LOSS = POSTPONEMENT + 1;
const OUTPUT_LOSS = POSTPONEMENT + 2;

/** The rows that are compared, and the share of their loss that the drifting filters must save to stay awake. */
const TRIAL: number = 2048;
const WORTH_WAKING = 0.002;
/** A narrower model saves less by sleeping. So it does only once the steady filter has led for this many rows on end. */
const WIDE: number = 48;
const LONG: number = 32_768;

/** Counts a row that was learned at once, and tells the caller when a trial has shown that steps may be postponed. */
export function tryPostponing(m: Memory, forecast: int): void {
  const isWide = m[SIZE] >= WIDE;
  const size: number = isWide ? m[SIZE] : WIDE;
  // Before size² / 2 rows, the leverage would have it catch up too often to gain.
  if (2 * m[ROWS] < size * size || m[SCORES] > 1 || m[HAS_TREES] > 0) return;
  if (!isWide && (m[MEMBERS] === 1 || m[STEADY_SHARE] < 0.5)) {
    restartTrial(m);
    return;
  }
  const end: number = isWide ? TRIAL : LONG;
  m[TRIAL_ROWS] += elapsed(m, 0);
  if (m[TRIAL_ROWS] <= end - TRIAL) return;
  const family = familyOf(m);
  m[STEADY_LOSS] += m[WEIGHT] * family.loss(m, meansAt(m, forecast, STEADY_MEANS), m[TARGET]);
  m[OUTPUT_LOSS] += m[WEIGHT] * family.loss(m, meansAt(m, forecast, OUTPUT_MEANS), m[TARGET]);
  if (m[TRIAL_ROWS] < end) return;
  if (m[OUTPUT_LOSS] >= (1 - WORTH_WAKING) * m[STEADY_LOSS]) raise(m, MAY_POSTPONE);
  restartTrial(m);
}

function restartTrial(m: Memory): void {
  m[TRIAL_ROWS] = 0;
  m[STEADY_LOSS] = 0;
  m[OUTPUT_LOSS] = 0;
}
