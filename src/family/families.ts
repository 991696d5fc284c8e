/** Portable. Every family, under the number by which a model's state names it. Each gets a kernel of its own. */
import type { int } from "../kernel/platform.js";
import { Bernoulli } from "./bernoulli.js";
import { Categorical } from "./categorical.js";
import type { Family } from "./family.js";
import { Gaussian } from "./gaussian.js";

export const GAUSSIAN = 0;
export const BERNOULLI = 1;
export const CATEGORICAL = 2;

export const FAMILIES: Family[] = [
  /* @__PURE__ */ new Gaussian(),
  /* @__PURE__ */ new Bernoulli(),
  /* @__PURE__ */ new Categorical(),
];

export function family(index: int): Family {
  return FAMILIES[index];
}

/** How many scores a row has. In a family's own kernel this is a constant, where it can be. */
export function scoreCount(count: int): int {
  return count;
}
