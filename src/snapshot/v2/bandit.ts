import type { Fields } from "../migrate.js";
import { sideFromVersion2 } from "./scales.js";

const NONE: Float64Array = /* @__PURE__ */ new Float64Array(0);

/** Each member's prior variances of the hashed weights, by role. Their deviations are the units of those weights. */
const HASHED_PRIORS = [
  [0.03, 0.03, 0.1, 2.5],
  [0.03, 0.03, 0.1, 0.5],
  [0.1, 0.1, 0.03, 0.003],
  [0.1, 0.1, 0.03, 0.03],
  [0.1, 0.1, 0.1, 0.1],
];

/** Version 2 kept a full covariance over all weights. */
function weightsOf({ means, diagonal, upper }: Fields): Fields {
  return { means, covariance: { diagonal, upper }, variances: NONE };
}

/** Version 2 had no tally, but the mean of two values tells how often each came. From a third on it needs none. */
function rewardsOf({ values: saved, ...rest }: Fields): Fields {
  const values = saved as Float64Array;
  const [count, mean] = [rest.count as number, rest.mean as number];
  const second = Math.min(Math.max(Math.round((count * (mean - values[0])) / (values[1] - values[0])), 1), count - 1);
  const counts =
    values.length === 2 ? [count - second, second] : Array.from(values, () => (values.length > 2 ? 1 : count));
  return { ...rest, first: { values, counts }, isGaussian: values.length > 2 };
}

export function banditFromVersion2(state: Fields): Fields {
  const members = (state.members as Fields[]).map(({ noise, lag, tail, tailEntries, ...shared }, i) => {
    const deviations = Float64Array.from(HASHED_PRIORS[i], Math.sqrt);
    return { shared: weightsOf(shared), hashed: { tail, tailEntries }, deviations, noise, lag };
  });
  const arms = (state.arms as Fields[]).map((arm) => {
    const weights = (arm.weights as Fields[]).map((own) => {
      const [coupling, means] = [own.coupling as Float64Array, own.means as Float64Array];
      return { ...weightsOf(own), coupling, width: coupling.length / means.length };
    });
    return { ...arm, weights };
  });
  // The first reward brings a bandit that is past today's budget within it.
  const budget = { isExact: true, head: 2 ** 14 };
  const { context, action, ...pairs } = state.terms as Record<string, Fields>;
  const terms = { ...pairs, context: sideFromVersion2(context), action: sideFromVersion2(action) };
  return { ...state, lessons: 0, terms, rewards: rewardsOf(state.rewards as Fields), budget, members, arms };
}
