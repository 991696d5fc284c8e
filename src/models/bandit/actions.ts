import { BOUNDED, refuse } from "../../core/check.js";
import { InputError, located, quote } from "../../core/errors.js";
import type { Field } from "../../core/fields.js";
import { type RawRow, withRow } from "../../core/row.js";
import { isSet, membersOf } from "../../core/sets.js";
import { type Data, State } from "../../core/state.js";
import { flattenRecord, MAX_DEPTH } from "../../features/records.js";
import type { Fields } from "./side.js";

/** A name, or an object with an `id`, whose other fields are the action's features. The IDs 7 and "7" are one. */
export type Action =
  | string
  | number
  // The first takes an object typed by an interface, and the second a literal that has features.
  | { readonly id: string | number }
  | { readonly id: string | number; readonly [feature: string]: unknown };

/** An action as it was when it was read. */
export interface Candidate {
  readonly id: string;
  readonly features: Fields;
}

const RAW = { flatten: flattenRecord };
const NO_FEATURES: Fields = /* @__PURE__ */ new Map();

export function readFields(x: RawRow): Fields {
  return withRow(x, (row) => new Map(row.entries()), RAW);
}

function isId(id: unknown): boolean {
  return typeof id === "string" || Number.isFinite(id);
}

export function idOf(action: Action): string {
  const id = typeof action === "object" && action !== null ? action.id : action;
  return isId(id) ? String(id) : refuse("An action", action, "a string, a number, or an object with one as its id");
}

export function readAction(action: Action): Candidate {
  const id = idOf(action);
  if (typeof action !== "object") return { id, features: NO_FEATURES };
  const { id: _, ...features } = action;
  try {
    return { id, features: readFields(features) };
  } catch (error) {
    throw located(error, `The action ${quote(id)}`);
  }
}

/** Fields as a record, which reads back as the same fields. */
export function plainFields(fields: Fields): Record<string, unknown> {
  const unpacked = (value: number | string): unknown =>
    typeof value === "string" && isSet(value) ? membersOf(value) : value;
  return Object.fromEntries([...fields].map(([name, value]) => [name, unpacked(value)]));
}

/** An action as a log has it: its ID, with a flat copy of its features if it has any. */
export function loggedAction(action: Action, features: Fields): Action {
  if (typeof action !== "object" && features.size === 0) return action;
  return { id: typeof action === "object" ? action.id : action, ...plainFields(features) };
}

/** Refuses a list that nothing can be chosen from, or in which an ID stands twice. */
export function checkActions(actions: readonly Action[], most: number): void {
  if (!Array.isArray(actions)) refuse("actions", actions, "a list");
  if (actions.length === 0) {
    throw new InputError("There are no actions to choose from. Pass some to the constructor, or to this call.", {
      code: "no-actions",
    });
  }
  if (actions.length > most) {
    throw new InputError(`${actions.length} actions are past the limit of ${most}. Pass fewer, or raise maxActions.`, {
      code: "too-many-actions",
    });
  }
  const ids = new Set<string>();
  for (const action of actions) {
    const id = idOf(action);
    if (ids.has(id)) throw new InputError(`The action ${quote(id)} is in the list twice.`, { code: "repeated-action" });
    ids.add(id);
  }
}

/** An action or a part of one as data, so that it is loaded in the shape that it had. */
function pack(value: unknown): Data {
  if (typeof value !== "object" || value === null) return Number.isNaN(value) ? null : (value as Data);
  if (value instanceof Date) return { date: value.getTime() };
  if (value instanceof Set) return { set: [...value] };
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return { list: Array.from(value as unknown[], pack) };
  // An ID may be a getter of the action's class.
  const fields =
    value instanceof Map ? value : new Map(Object.entries("id" in value ? { ...value, id: value.id } : value));
  const held = [...fields].filter(([, field]) => field !== undefined);
  return {
    map: value instanceof Map,
    names: held.map(([name]) => String(name)),
    list: held.map(([, field]) => pack(field)),
  };
}

function unpack(data: unknown, depth: number): unknown {
  if (typeof data !== "object" || data === null) return data;
  const state = new State(data, "action", []);
  state.expect("list", depth <= MAX_DEPTH, `nested at most ${MAX_DEPTH} deep`);
  if (state.has("date")) return new Date(state.number("date"));
  if (state.has("set")) return new Set(state.list("set"));
  const list = state.list("list").map((item) => unpack(item, depth + 1));
  state.expect("list", !list.includes(Number.NaN), "free of NaN");
  if (!state.has("names")) return list;
  const names = state.names("names");
  const fields = names.map((name, i) => [name, list[i]] as const);
  const unpacked = state.boolean("map") ? new Map(fields) : Object.fromEntries(fields);
  const isInOrder = unpacked instanceof Map || Object.keys(unpacked).every((name, i) => name === names[i]);
  state.expect("names", isInOrder && names.length === list.length, "one for each value, in an object's order");
  return unpacked;
}

function savedAction(data: unknown): Action {
  const action = unpack(data, 0) as Action;
  readAction(action);
  return action;
}

export const FIELDS: Field<Fields> = {
  write: (fields) => ({ names: [...fields.keys()], values: [...fields.values()] }),
  read(owner, field) {
    const state = owner.part(field);
    const names = state.names("names");
    const values = state.list("values") as (number | string)[];
    const fit = values.every(
      (value) => typeof value === "string" || (typeof value === "number" && BOUNDED.holds(value)),
    );
    state.expect("values", fit && values.length === names.length, "a number or a string for each name");
    return new Map(names.map((name, i) => [name, values[i]]));
  },
};

export const ACTION: Field<Action> = { write: pack, read: (state, name) => savedAction(state.raw(name)) };

export const ACTIONS: Field<readonly Action[]> = {
  write: (actions) => actions.map(pack),
  read: (state, name) => state.list(name).map(savedAction),
};
