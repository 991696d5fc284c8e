import { withRoom } from "../../core/arrays.js";
import { COUNT } from "../../core/check.js";
import { type Field, list, type Stored } from "../../core/fields.js";
import { hashText, mixBits } from "../../core/hash.js";
import type { State } from "../../core/state.js";
import type { AdaptiveOptions } from "../../features/options.js";
import { type Fields, type Point, Side } from "./side.js";

/** So many products share the full matrix with the terms that they are made of. Any more are hashed. */
const DENSE_PRODUCTS = 256;
/** Only so many of a side's rare features enter products, whose number would else be that of two texts' words multiplied. */
const RARE_FACTORS = 64;
/** A dense term below this, as an absent category's is, would move a hashed product's score by next to nothing. */
const NEGLIGIBLE = 0.05;
export const HASHED_CELLS = 2 ** 16;

/** Whose effect a weight is: of one side alone, of a product of the two, or of the context for one action. */
export const Role = { context: 0, action: 1, product: 2, own: 3 } as const;

/** A context and an action, as the weights see them. */
export class Pair {
  /** What the action's own weights multiply: the context's terms. */
  own: Float64Array = new Float64Array(0);
  /** What the weights of all actions multiply. */
  shared: Float64Array = new Float64Array(0);
  /** The first `count` of these are the terms that have only a cell of the hashed table each. */
  count = 0;
  readonly cells: number[] = [];
  readonly values: number[] = [];
  readonly roles: number[] = [];

  hash(first: number, second: number, value: number, role: number): void {
    if (value === 0) return;
    this.cells[this.count] = mixBits(mixBits(first) + second) % HASHED_CELLS;
    this.values[this.count] = value;
    this.roles[this.count++] = role;
  }
}

const SIDE: Field<Side> = {
  write: (side) => side.state(),
  read(state, name, side) {
    side.restore(state.part(name));
    return side;
  },
};

/** The slots, past the intercept's, whose terms enter hashed products. */
function factorsOf({ straight }: Side, { terms }: Point): number[] {
  const slots: number[] = [];
  for (let slot = 1; slot < straight.length; slot++)
    if (Math.abs(terms[straight[slot]]) >= NEGLIGIBLE) slots.push(slot);
  return slots;
}

/** Lays out the terms of a score: each side's own, and the products of the one's with the other's. */
export class Terms implements Stored {
  readonly context: Side;
  readonly action: Side;
  /** Each shared weight multiplies this term of the context by this term of the action. Term 0 is 1. */
  readonly ofContext: number[] = [0];
  readonly ofAction: number[] = [0];
  /** For each of the action's features, how many of the context's it has a dense product with, the intercept included. */
  private covered: number[] = [0];
  private products = 0;
  private readonly pair = new Pair();

  constructor(options: Required<AdaptiveOptions>) {
    this.context = new Side(options);
    this.action = new Side(options);
  }

  /** A function that pairs this context with an action. Each pair lasts until the next is made. */
  pairing(x: Fields): (id: string, features: Fields) => Pair {
    const { ofContext, ofAction, covered, pair } = this;
    const context = this.context.point(x);
    const [rows, rareRows] = [factorsOf(this.context, context), context.rare.slice(0, RARE_FACTORS)];
    const row = (slot: number): number => context.terms[this.context.straight[slot]];
    let bare: Point | undefined;
    pair.own = context.terms;
    pair.shared = withRoom(pair.shared, ofContext.length);
    return (id, features) => {
      if (features.size === 0) bare ??= this.action.point(features);
      const action = (features.size === 0 && bare) || this.action.point(features);
      const { shared } = pair;
      for (let k = 0; k < ofContext.length; k++) shared[k] = context.terms[ofContext[k]] * action.terms[ofAction[k]];
      pair.count = 0;
      for (const j of factorsOf(this.action, action)) {
        const value = action.terms[this.action.straight[j]];
        for (const i of rows) if (i >= covered[j]) pair.hash(i, j, row(i) * value, Role.product);
        for (const [key, rare] of rareRows) pair.hash(key, j, rare * value, Role.product);
      }
      for (const [n, [key, rare]] of action.rare.entries()) {
        pair.hash(0, key, rare, Role.action);
        if (n >= RARE_FACTORS) continue;
        for (const i of rows) pair.hash(i, key, row(i) * rare, Role.product);
        for (const [other, value] of rareRows) pair.hash(other, key, value * rare, Role.product);
      }
      for (const [key, rare] of context.rare) {
        pair.hash(key, 0, rare, Role.context);
        pair.hash(key, hashText(id), rare, Role.own);
      }
      return pair;
    };
  }

  /** Takes in a row of each side, and gives any new terms their places. */
  learn(x: Fields, features: Fields): void {
    const { context, action, covered } = this;
    const [contextTerms, actionTerms] = [context.shapes.length, action.shapes.length];
    context.learn(x);
    action.learn(features);
    for (let term = contextTerms; term < context.shapes.length; term++) this.place(term, 0);
    for (let term = actionTerms; term < action.shapes.length; term++) this.place(0, term);
    for (let j = 1; j < action.straight.length; j++) {
      covered[j] ??= 1;
      while (covered[j] < context.straight.length && this.products < DENSE_PRODUCTS) {
        this.place(context.straight[covered[j]++], action.straight[j]);
      }
    }
  }

  fields(): object {
    const termsOf = (side: Side): Field<number[]> =>
      list((term): term is number => COUNT.holds(term as number) && (term as number) < side.shapes.length, "terms");
    return { context: SIDE, action: SIDE, ofContext: termsOf(this.context), ofAction: termsOf(this.action) };
  }

  restored(state: State): void {
    const { context, action, ofContext, ofAction } = this;
    const most = context.shapes.length + action.shapes.length + DENSE_PRODUCTS;
    const fits = ofAction.length === ofContext.length && ofContext.length <= most && ofContext[0] === 0;
    state.expect("ofContext", fits, "a term for each shared weight");
    this.products = ofContext.filter((term, k) => term > 0 && ofAction[k] > 0).length;
    // A feature's own term counts as its product with the intercept.
    this.covered = action.straight.map((term) => ofAction.filter((other) => other === term).length);
  }

  private place(ofContext: number, ofAction: number): void {
    this.ofContext.push(ofContext);
    this.ofAction.push(ofAction);
    if (ofContext > 0 && ofAction > 0) this.products++;
  }
}
