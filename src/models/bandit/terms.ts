import { COUNT } from "../../core/check.js";
import { hashText, mixBits } from "../../core/hash.js";
import type { Snapshot, State } from "../../core/state.js";
import type { AdaptiveOptions } from "../../features/options.js";
import { type Fields, type Point, Side } from "./side.js";

/** So many products share the full matrix with the terms that they are made of. Any more are hashed. */
const DENSE_PRODUCTS = 256;
/** Only so many of a side's rare features enter products, whose number would else be that of two texts' words multiplied. */
const RARE_FACTORS = 64;
export const HASHED_CELLS = 2 ** 16;

/** Whose effect a weight is: of one side alone, of a product of the two, or of the context for one action. */
export type Role = "context" | "action" | "product" | "own";

/** A context and an action, as the weights see them. */
export interface Pair {
  /** What the action's own weights multiply: the context's terms. */
  readonly own: Float64Array;
  /** What the weights of all actions multiply. */
  readonly shared: Float64Array;
  /** The terms that have only a cell of the hashed table each. */
  readonly hashed: readonly { readonly cell: number; readonly value: number; readonly role: Role }[];
}

function cellOf(first: number, second: number): number {
  return mixBits(mixBits(first) + second) % HASHED_CELLS;
}

/** Lays out the terms of a score: each side's own, and the products of the one's with the other's. */
export class Terms {
  readonly context: Side;
  readonly action: Side;
  /** Each shared weight multiplies this term of the context by this term of the action. Term 0 is 1. */
  readonly ofContext: number[] = [0];
  readonly ofAction: number[] = [0];
  /** For each of the action's features, how many of the context's it has a dense product with, the intercept included. */
  private covered: number[] = [0];
  private products = 0;

  constructor(options: Required<AdaptiveOptions>) {
    this.context = new Side(options);
    this.action = new Side(options);
  }

  pair(context: Point, id: string, features: Fields): Pair {
    const { ofContext, ofAction, covered } = this;
    const action = this.action.point(features);
    const shared = new Float64Array(ofContext.length);
    for (let k = 0; k < shared.length; k++) shared[k] = context.terms[ofContext[k]] * action.terms[ofAction[k]];

    const hashed: Pair["hashed"][number][] = [];
    const add = (first: number, second: number, value: number, role: Role): void => {
      if (value !== 0) hashed.push({ cell: cellOf(first, second), value, role });
    };
    const [rows, columns] = [this.context.straight, this.action.straight];
    const [rareRows, rareColumns] = [context, action].map(({ rare }) => rare.slice(0, RARE_FACTORS));
    for (let j = 1; j < columns.length; j++) {
      const value = action.terms[columns[j]];
      for (let i = covered[j]; i < rows.length; i++) add(i, j, context.terms[rows[i]] * value, "product");
      for (const [key, rare] of rareRows) add(key, j, rare * value, "product");
    }
    for (const [key, rare] of action.rare) add(0, key, rare, "action");
    for (const [key, rare] of rareColumns) {
      for (let i = 1; i < rows.length; i++) add(i, key, context.terms[rows[i]] * rare, "product");
      for (const [other, value] of rareRows) add(other, key, value * rare, "product");
    }
    for (const [key, rare] of context.rare) {
      add(key, 0, rare, "context");
      add(key, hashText(id), rare, "own");
    }
    return { own: context.terms, shared, hashed };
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

  state(): Snapshot["state"] {
    const { context, action, ofContext, ofAction } = this;
    return { context: context.state(), action: action.state(), ofContext, ofAction };
  }

  restore(state: State): void {
    const { context, action } = this;
    context.restore(state.part("context"));
    action.restore(state.part("action"));
    const most = context.shapes.length + action.shapes.length + DENSE_PRODUCTS;
    const termsOf = (field: string, { shapes }: Side): number[] => {
      const terms = state.list(field) as number[];
      const fits = terms.length <= most && terms.every((term) => COUNT.holds(term) && term < shapes.length);
      state.expect(field, fits && terms.length === state.list("ofContext").length, "a term for each shared weight");
      return terms;
    };
    const [ofContext, ofAction] = [termsOf("ofContext", context), termsOf("ofAction", action)];
    for (let k = 1; k < ofContext.length; k++) this.place(ofContext[k], ofAction[k]);
    // A feature's own term counts as its product with the intercept.
    this.covered = action.straight.map((term) => ofAction.filter((other) => other === term).length);
  }

  private place(ofContext: number, ofAction: number): void {
    this.ofContext.push(ofContext);
    this.ofAction.push(ofAction);
    if (ofContext > 0 && ofAction > 0) this.products++;
  }
}
