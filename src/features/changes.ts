/** Some indicators' slots, each with its amount: 1, or less where it is imputed. */
export type Amounts = readonly (readonly [slot: number, amount: number])[];

/** What learning a row has done to the features. Whoever holds weights on them applies these, in order. */
export type Change =
  /** A field has become the dense number of this index, with this first value. */
  | { readonly kind: "number"; readonly index: number; readonly value: number }
  /** An indicator has a new slot. Until now its rows had `standIn` in its place, and this tail `entry` unless that is -1. */
  | { readonly kind: "indicator"; readonly slot: number; readonly standIn: Amounts; readonly entry: number }
  /** A feature of the row, whose value is `sign`, has got a tail entry. */
  | { readonly kind: "entered"; readonly entry: number; readonly sign: number }
  /** A number in the tail has a new scale. Its weight keeps its meaning by intercept += shift·w, and then w *= stretch. */
  | { readonly kind: "recentred"; readonly entry: number; readonly shift: number; readonly stretch: number };
