import * as library from "online-newton";
import { expect, test } from "vitest";
import { MODELS, OPTIMIZERS, TRANSFORMERS } from "./subjects.js";

test.each([
  ["Optimizer", Object.values(OPTIMIZERS)],
  ["Classifier", MODELS.map(({ make }) => make)],
  ["Regressor", MODELS.map(({ make }) => make)],
  ["Transformer", TRANSFORMERS.map(({ make }) => make)],
])("every exported %s is among the subjects of the common checks", (base, makers) => {
  // The checks of a model cover its frozen form too.
  const subjects = makers.flatMap((make) => [make(), make().freeze?.()]);
  const exported = Object.entries(library).filter(([, value]) => value.prototype instanceof Reflect.get(library, base));
  expect(exported.length).toBeGreaterThan(1);
  const unchecked = exported.filter(([, Class]) => !subjects.some((subject) => subject instanceof Class));
  expect(
    unchecked.map(([name]) => name),
    "Add it to test/checks/subjects.ts",
  ).toEqual([]);
});
