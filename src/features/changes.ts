/** What learning a row has done to the features. Whoever holds weights on them applies these, in order. */
export type Change =
  /** The dense features now number `size`, the intercept included. */
  | { readonly kind: "added"; readonly size: number }
  /** A slot has a new scale. A weight w keeps its meaning by intercept += shift·w, then w *= stretch. */
  | {
      readonly kind: "rescaled";
      readonly slot: number;
      readonly shift: number;
      readonly stretch: number;
      readonly leap: boolean;
    }
  /** A feature of the row, whose value is `sign`, has got a tail entry. */
  | { readonly kind: "entered"; readonly entry: number; readonly sign: number }
  /** A number in the tail has a new scale, as in "rescaled". */
  | { readonly kind: "recentred"; readonly entry: number; readonly shift: number; readonly stretch: number }
  /** A category has moved from the tail to a dense slot, which has this centre and factor. */
  | {
      readonly kind: "promoted";
      readonly entry: number;
      readonly slot: number;
      readonly centre: number;
      readonly factor: number;
    };
