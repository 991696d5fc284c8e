/** Takes the sums, only so that the compiler keeps the reads. */
const sink = { sum: 0.5 };

/** Reads part of an array into the processor's cache. In order that is far quicker than at random, as the numbers are needed. */
export function preload(numbers: Float64Array, length: number, start = 0): void {
  let sum = 0;
  for (let at = start; at < start + length; at += 8) sum += numbers[at];
  sink.sum = sum;
}

/** Has the reads behind a number be made now. The processor waits for those of one expression together. */
export function touch(sum: number): void {
  sink.sum = sum;
}
