/** Portable. Every family, under the number by which a model's state names it. */
import type { int } from "../kernel/platform.js";
import { Bernoulli } from "./bernoulli.js";
import { Categorical } from "./categorical.js";
import type { Family } from "./family.js";
import { Gaussian } from "./gaussian.js";

export const GAUSSIAN = 0;
export const BERNOULLI = 1;
export const CATEGORICAL = 2;

const FAMILIES: Family[] = [
  /* @__PURE__ */ new Gaussian(),
  /* @__PURE__ */ new Bernoulli(),
  /* @__PURE__ */ new Categorical(),
];

export function family(index: int): Family {
  return FAMILIES[index];
}
