import { EMPTY, withRoom } from "../core/arrays.js";
import { checkNumber, checkOptions, refuse, SIZE } from "../core/check.js";
import { InputError, quote } from "../core/errors.js";
import { Layout } from "../core/layout.js";
import type { Row } from "../core/row.js";
import { isSet, membersOf } from "../core/sets.js";
import type { Snapshot, State } from "../core/state.js";
import { Transformer } from "../core/transformer.js";

export interface OneHotOptions {
  /** Features whose numbers are codes, and so categories too. Strings always are. */
  categorical?: readonly string[];
  /** A category past this many, over all features, is refused. Default: 2048. */
  maxCategories?: number;
}

/** Where a row's values go, for as long as rows have the same names, and categories in the same places. */
interface Plan {
  readonly input: Layout;
  readonly output: Layout;
  /** For each input position, the output position of its number or of each of its categories. */
  readonly targets: readonly (number | ReadonlyMap<string, number>)[];
}

function indicate(row: Row, position: number | undefined): void {
  if (position !== undefined) row.values[position] = 1;
}

/**
 * Turns each category into a feature `name=category` that is 1, with 0 for that feature's other known categories,
 * so that a scaler may follow. Numbers pass through. A category that was never learned gives only zeros.
 *
 * @example
 * ```ts
 * import { OneHotEncoder } from "online-newton";
 *
 * const encoder = new OneHotEncoder();
 * encoder.learnOne({ town: "Oslo" });
 * encoder.learnOne({ town: "Rome" });
 * console.log(encoder.transformOne({ town: "Rome", age: 7 })); // { age: 7, 'town=Oslo': 0, 'town=Rome': 1 }
 * ```
 */
export class OneHotEncoder extends Transformer {
  static readonly kind = "OneHotEncoder";
  readonly maxCategories: number;
  private readonly categorical: ReadonlySet<string>;
  private readonly categories = new Map<string, Set<string>>();
  private count = 0;
  private plan: Plan | undefined = undefined;
  /** The prepared row's new categories, by feature. */
  private staged: Map<string, string[]> | undefined = undefined;
  /** The row being rewritten, by input position. */
  private readonly found: (string | undefined)[] = [];
  private numbers: Float64Array = EMPTY;

  constructor(options: OneHotOptions = {}) {
    super();
    checkOptions("OneHotEncoder", options, ["categorical", "maxCategories"]);
    const { categorical = [], maxCategories = 2048 } = options;
    if (!Array.isArray(categorical) || categorical.some((name) => typeof name !== "string")) {
      refuse("categorical", categorical, "a list of names");
    }
    this.categorical = new Set(categorical);
    this.maxCategories = checkNumber("maxCategories", maxCategories, SIZE);
  }

  transformRow(row: Row): void {
    this.read(row);
    this.write(row, this.currentPlan(row.layout));
  }

  override prepareRow(row: Row): void {
    this.read(row);
    this.staged = undefined;
    let { count } = this;
    for (let i = 0; i < row.names.length; i++) {
      const name = row.names[i];
      const text = this.found[i];
      if (text === undefined || this.categories.get(name)?.has(text)) continue;
      const known = this.categories.get(name);
      const added = (isSet(text) ? membersOf(text) : [text]).filter((category) => !known?.has(category));
      if (added.length === 0) continue;
      if (count + added.length > this.maxCategories) throw this.pastLimit(name, added[this.maxCategories - count]);
      count += added.length;
      this.staged ??= new Map();
      this.staged.set(name, added);
    }
    this.write(row, this.staged ? this.makePlan(row.layout, this.staged) : this.currentPlan(row.layout));
  }

  override commit(): void {
    if (this.staged === undefined) return;
    for (const [name, added] of this.staged) {
      const known = this.categories.get(name) ?? new Set<string>();
      for (const category of added) known.add(category);
      this.categories.set(name, known);
      this.count += added.length;
    }
    this.staged = undefined;
    this.plan = undefined;
  }

  override snapshot(): Snapshot {
    const features = [...this.categories].map(([name, categories]) => ({ name, categories: [...categories] }));
    const state = { categorical: [...this.categorical], maxCategories: this.maxCategories, features };
    return { kind: OneHotEncoder.kind, state };
  }

  static restore(state: State): OneHotEncoder {
    const maxCategories = state.number("maxCategories");
    const encoder = new OneHotEncoder({ categorical: state.names("categorical"), maxCategories });
    for (const feature of state.parts("features")) {
      const categories = feature.names("categories");
      feature.expect("name", !encoder.categories.has(feature.string("name")), "different from the others");
      encoder.categories.set(feature.string("name"), new Set(categories));
      encoder.count += categories.length;
    }
    return encoder;
  }

  private pastLimit(field: string, category: string): InputError {
    return new InputError(
      `The category ${quote(category)} of ${quote(field)} is past the limit of ${this.maxCategories} categories. ` +
        "Drop that feature if it is an ID, raise maxCategories, or use an adaptive model.",
      { code: "too-many-categories", place: { field } },
    );
  }

  private read(row: Row): void {
    this.numbers = withRoom(this.numbers, row.names.length);
    for (let i = 0; i < row.names.length; i++) {
      const coded = this.categorical.size > 0 && !Number.isNaN(row.values[i]) && this.categorical.has(row.names[i]);
      this.found[i] = coded ? String(row.values[i]) : row.textAt(i);
      this.numbers[i] = row.values[i];
    }
  }

  private write(row: Row, { output, targets }: Plan): void {
    row.reset(output);
    row.values.fill(0, 0, output.names.length);
    for (let i = 0; i < targets.length; i++) {
      const target = targets[i];
      const text = this.found[i] as string;
      if (typeof target === "number") row.values[target] = this.numbers[i];
      else if (isSet(text)) for (const member of membersOf(text)) indicate(row, target.get(member));
      else indicate(row, target.get(text));
    }
  }

  private currentPlan(input: Layout): Plan {
    let plan = this.plan?.input === input ? this.plan : undefined;
    for (let i = 0; plan !== undefined && i < input.names.length; i++) {
      if ((typeof plan.targets[i] === "number") !== (this.found[i] === undefined)) plan = undefined;
    }
    this.plan = plan ?? this.makePlan(input);
    return this.plan;
  }

  private makePlan(input: Layout, added?: ReadonlyMap<string, string[]>): Plan {
    const categories = input.names.map((name, i) => {
      if (this.found[i] === undefined) return undefined;
      return [...(this.categories.get(name) ?? []), ...(added?.get(name) ?? [])];
    });
    const output = Layout.of(
      input.names.flatMap((name, i) => categories[i]?.map((category) => `${name}=${category}`) ?? name),
    );
    let key = 0;
    const targets = categories.map((known) =>
      known ? new Map(known.map((category) => [category, output.positions[key++]])) : output.positions[key++],
    );
    return { input, output, targets };
  }
}
