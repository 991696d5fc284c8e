import { TableModel } from "../../src/index.js";

export function normal(next) {
  return Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next());
}

/** A model for records like `first`, whose target is `y`. */
export function modelOf(first, { by = undefined, types = {}, ...settings } = {}) {
  const names = Object.keys(first).filter((name) => name !== "y" && name !== by);
  const typeOf = (name) => types[name] ?? (typeof first[name] === "string" ? "category" : "number");
  const task = typeof first.y === "boolean" ? { task: "binary", positive: "true", negative: "false" } : {};
  const columns = names.map((name) => ({ name, type: typeOf(name) }));
  return new TableModel({ schema: { target: "y", task: "regression", ...task, by, columns } as never, ...settings });
}

export function feed(model, records) {
  for (const record of records) model.learnOne(record);
  return model;
}

export function rmseOn(model, records) {
  const squares = records.map((record) => (model.predictOne(record).prediction - record.y) ** 2);
  return Math.sqrt(squares.reduce((sum, square) => sum + square) / squares.length);
}
