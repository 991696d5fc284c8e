import type { Label } from "./labels.js";
import type { Row } from "./row.js";
import type { NumberBlock } from "./row-block.js";

/** Past so many classes, finding a label's would take longer than a block saves. */
const MOST_CLASSES = 32;

/** Gathers a list's rows into one block. A row with a text, or of another layout than the first, gets no target there. */
export class Packer {
  private block: NumberBlock | undefined = undefined;
  private readonly classes: Label[] | undefined;

  constructor(
    private readonly count: number,
    classifies: boolean,
  ) {
    this.classes = classifies ? [] : undefined;
  }

  put(index: number, { layout, values, textCount }: Row, y: Label, weight: number): void {
    const { count, classes } = this;
    const { positions } = layout;
    if (textCount > 0) return;
    this.block ??= {
      layout,
      texts: [],
      words: [],
      values: new Float64Array(count * positions.length),
      targets: new Float64Array(count).fill(Number.NaN),
      classes,
      weights: new Float64Array(count),
      offset: 0,
      first: 0,
      count,
    };
    const { block } = this;
    const code = classes?.indexOf(y) ?? 0;
    if (layout !== block.layout || (code < 0 && classes?.length === MOST_CLASSES)) return;
    block.targets[index] = classes === undefined ? (y as number) : code < 0 ? classes.push(y) - 1 : code;
    block.weights[index] = weight;
    for (let i = 0; i < positions.length; i++) block.values[index * positions.length + i] = values[positions[i]];
  }

  /** The rows from this one on, if it is in the block. */
  from(first: number): NumberBlock | undefined {
    const { block, count } = this;
    if (first === count || block === undefined || Number.isNaN(block.targets[first])) return undefined;
    return Object.assign(block, { first, offset: first * block.layout.keys.length, count: count - first });
  }
}
