/** A feature's value. Booleans are 1 and 0. `null`, `undefined` and NaN mean missing. */
export type Value = number | bigint | boolean | string | null | undefined;

/** A row as users hand it in. An array's features are named "0", "1" and so on. */
export type Features = Readonly<Record<string, Value>> | ReadonlyMap<string, Value> | ArrayLike<Value>;

/**
 * A row as the methods take it: `Features`, or an object typed by an interface. For the adaptive and boosted models
 * it may also hold Dates, nested objects and arrays. The tag keeps out a Promise that was not awaited.
 */
export type RawRow =
  | Features
  | Readonly<Record<string, unknown>>
  | ReadonlyMap<string, unknown>
  | (object & { readonly [Symbol.toStringTag]?: never });

/** Turns a row that holds objects into one that does not. */
export type Flatten = (x: object) => { readonly names: readonly string[]; readonly values: readonly unknown[] };

export interface Flattens {
  readonly flatten: Flatten | undefined;
}
