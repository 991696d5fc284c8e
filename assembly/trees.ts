// The hot loops of growing and walking trees. src/kernel/tree-twin.ts does the same sums in the same order, and
// src/kernel/tree-kernel.ts describes the memory. Arguments are addresses in bytes.

/** Adds each listed row's gradient and Hessian, which lie side by side, to its bin of every chosen field. */
export function histogram(
  rows: usize,
  rowsEnd: usize,
  table: usize,
  width: usize,
  pairs: usize,
  chosen: usize,
  chosenEnd: usize,
  out: usize,
): void {
  // Two rows at a time share the look-up of a field. Each bin still takes its rows in order.
  for (; rows + 4 < rowsEnd; rows += 8) {
    const first = <usize>load<u32>(rows);
    const second = <usize>load<u32>(rows, 4);
    const firstPair = v128.load(pairs + (first << 4));
    const secondPair = v128.load(pairs + (second << 4));
    const firstBins = table + first * width;
    const secondBins = table + second * width;
    for (let at = chosen; at < chosenEnd; at += 8) {
      const field = <usize>load<u32>(at);
      const bins = out + ((<usize>load<u32>(at, 4)) << 4);
      const a = bins + ((<usize>load<u8>(firstBins + field)) << 4);
      const b = bins + ((<usize>load<u8>(secondBins + field)) << 4);
      v128.store(a, f64x2.add(v128.load(a), firstPair));
      v128.store(b, f64x2.add(v128.load(b), secondPair));
    }
  }
  if (rows === rowsEnd) return;
  const last = <usize>load<u32>(rows);
  const pair = v128.load(pairs + (last << 4));
  for (let at = chosen; at < chosenEnd; at += 8) {
    const bin = out + ((<usize>load<u32>(at, 4) + <usize>load<u8>(table + last * width + load<u32>(at))) << 4);
    v128.store(bin, f64x2.add(v128.load(bin), pair));
  }
}

export function subtract(from: usize, fromEnd: usize, part: usize): void {
  for (; from < fromEnd; from += 16, part += 16) v128.store(from, f64x2.sub(v128.load(from), v128.load(part)));
}

/** Moves the rows whose bin is not in the mask to the front, in order, and returns how many they are. */
export function partition(
  rows: usize,
  rowsEnd: usize,
  column: usize,
  width: usize,
  low: u32,
  high: u32,
  spare: usize,
): usize {
  const mask = ((<u64>high) << 32) | low;
  let left = rows;
  let right = spare;
  // Each row is written to both sides and one side moves on, so there is no branch to mispredict.
  for (let at = rows; at < rowsEnd; at += 4) {
    const row = load<u32>(at);
    const step = (<usize>((mask >> load<u8>(column + row * width)) & 1)) << 2;
    store<u32>(left, row);
    store<u32>(right, row);
    left += 4 - step;
    right += step;
  }
  memory.copy(left, spare, right - spare);
  return (left - rows) >> 2;
}

function child(nodes: usize, node: usize, bins: usize): usize {
  const bin = load<u8>(bins + load<u16>(node));
  return nodes + ((<usize>load<u32>(node, 4) + <usize>((load<u64>(node, 8) >> bin) & 1)) << 4);
}

/**
 * Finds `count` leaves: the i-th is that of the row at `bins + i·binsStep`, from the root at `roots + i·rootsStep`.
 * Four walks run side by side to hide each other's loads, and one that is done stays on its leaf. Up to three walks
 * past the last are made as well, so the caller leaves room for them.
 */
export function descend(
  nodes: usize,
  roots: usize,
  rootsStep: usize,
  bins: usize,
  binsStep: usize,
  count: usize,
  out: usize,
): void {
  for (const end = out + (count << 2); out < end; out += 16, roots += 4 * rootsStep, bins += 4 * binsStep) {
    let a = nodes + ((<usize>load<u32>(roots)) << 4);
    let b = nodes + ((<usize>load<u32>(roots + rootsStep)) << 4);
    let c = nodes + ((<usize>load<u32>(roots + 2 * rootsStep)) << 4);
    let d = nodes + ((<usize>load<u32>(roots + 3 * rootsStep)) << 4);
    do {
      a = child(nodes, a, bins);
      b = child(nodes, b, bins + binsStep);
      c = child(nodes, c, bins + 2 * binsStep);
      d = child(nodes, d, bins + 3 * binsStep);
    } while ((load<u64>(a, 8) | load<u64>(b, 8) | load<u64>(c, 8) | load<u64>(d, 8)) !== 0);
    store<u32>(out, load<u16>(a, 2));
    store<u32>(out, load<u16>(b, 2), 4);
    store<u32>(out, load<u16>(c, 2), 8);
    store<u32>(out, load<u16>(d, 2), 12);
  }
}
