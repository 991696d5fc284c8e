/** As `toLocaleString` would write it, whose first call takes longer than learning a small file. */
export function withThousands(value: number): string {
  return String(value).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

export function plural(count: number, noun: string): string {
  return `${withThousands(count)} ${noun}${count === 1 ? "" : "s"}`;
}
