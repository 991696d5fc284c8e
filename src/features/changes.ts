/** A weight w keeps its meaning in a new scale by intercept += shift·w, and then w *= stretch. */
interface Restating {
  readonly shift: number;
  readonly stretch: number;
}

/** A category has moved from the tail to a dense slot, which has this centre and factor. */
interface Promotion {
  readonly kind: "promoted";
  readonly entry: number;
  readonly slot: number;
  readonly centre: number;
  readonly factor: number;
  /** The field's other slots, which stood at 0 in that category's rows, and the values that they will now have. */
  readonly siblings: readonly (readonly [slot: number, z: number])[];
}

/** What learning a row has done to the features. Whoever holds weights on them applies these, in order. */
export type Change =
  /** The dense features now number `size`, the intercept included. */
  | { readonly kind: "added"; readonly size: number }
  /** A slot has a new scale. */
  | (Restating & { readonly kind: "rescaled"; readonly slot: number })
  /** What was learned of a slot no longer holds, and it starts anew. Its values now lie about the old z = shift. */
  | { readonly kind: "retired"; readonly slot: number; readonly shift: number }
  /** A feature of the row, whose value is `sign`, has got a tail entry. */
  | { readonly kind: "entered"; readonly entry: number; readonly sign: number }
  /** A number in the tail has a new scale. */
  | (Restating & { readonly kind: "recentred"; readonly entry: number })
  | Promotion;
