/** Only some lead times are learned. Forecasts between two of them are interpolated. */

/** A geometric grid up to the horizon, with the shortest season, at which errors dip. */
export function leadTimes(horizon: number, season: number): number[] {
  const times = new Set([horizon, Math.min(horizon, season)]);
  for (let ahead = 1; ahead < horizon / 1.2; ahead = Math.ceil(ahead * 1.45)) times.add(ahead);
  return [...times].sort((a, b) => a - b);
}

/** The positions of the lead times on either side of `ahead`, and how far it is from the one to the other. */
export function bracket(times: readonly number[], ahead: number): [near: number, far: number, share: number] {
  let i = 0;
  while (i < times.length - 1 && times[i] < ahead) i++;
  if (i === 0 || times[i] <= ahead) return [i, i, 0];
  return [i - 1, i, (ahead - times[i - 1]) / (times[i] - times[i - 1])];
}

/** After missing values a forecast reaches past the last lead time, and its errors grow as a random walk's do. */
export const beyond = (ahead: number, last: number): number => Math.sqrt(Math.max(1, ahead / last));
