/** Takes the sums, only so that the compiler keeps the reads. */
const sink = { sum: 0.5 };

/** Reads an array's first numbers into the processor's cache. In order that is far quicker than at random, as they are needed. */
export function preload(numbers: Float64Array, length: number): void {
  let sum = 0;
  for (let at = 0; at < length; at += 8) sum += numbers[at];
  sink.sum = sum;
}
