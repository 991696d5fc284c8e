export const within = (value: number, low: number, high: number): number => Math.max(low, Math.min(high, value));

export const between = (a: number, b: number, share: number): number => a + share * (b - a);
