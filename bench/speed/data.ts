/** Seeded data. Both sides of a comparison get it from here, and so does a workload that runs alone. */

export type Form = "objects" | "arrays";
export type Task = "binary" | "regression";
export type Named = Record<string, number>;

/** Uniform numbers in [0, 1), from a 32-bit linear congruential generator. */
export function uniform(seed: number): () => number {
  let state = seed;
  return (): number => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

export function vector(features: number, random: () => number): number[] {
  return Array.from({ length: features }, () => 2 * random() - 1);
}

/** A plain object with the shape that JSON.parse gives it, since that decides how fast it can be read. */
export function named(values: readonly number[]): Named {
  return JSON.parse(JSON.stringify(Object.fromEntries(values.map((value, i) => [`x${i}`, value]))));
}

export function inForm(values: readonly number[], form: Form): Named | Float64Array {
  return form === "objects" ? named(values) : Float64Array.from(values);
}

/** Few enough to stay in the cache, as a gradient that was just computed would. */
export function gradients(features: number): number[][] {
  const random = uniform(1);
  return Array.from({ length: 64 }, () => vector(features, random));
}

/** A linear function of the row, plus noise of about the same size. `turn` changes the function. */
export function outcome(x: readonly number[], random: () => number, turn = 0): number {
  return x.reduce((sum, value, i) => sum + value * Math.cos(i + turn), 0) / Math.sqrt(x.length) + random() - 0.5;
}

/** Each of 512 rows comes 16 times with new noise on its target, so that no model can learn them by heart. */
export function examples<X>(features: number, task: Task, shape: (x: number[]) => X): [X, number | boolean][] {
  const random = uniform(2);
  const rows = Array.from({ length: 512 }, () => vector(features, random));
  const shaped = rows.map(shape);
  return Array.from({ length: 16 * rows.length }, (_, i) => {
    const y = outcome(rows[i % rows.length], random);
    return [shaped[i % rows.length], task === "binary" ? y > 0 : y];
  });
}
