import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { asControl, fitted, READING } from "../../playground/controls.js";
import { word } from "../../src/core/errors.js";
import { phrase, setting } from "../../src/core/phrase.js";

/** These come up only with options that the playground never passes. */
const NEVER_NAMED = ["by", "keep", "load", "optimizer", "resume", "track"];

test("every setting that a reading message can name has a control in the playground", () => {
  const files = readdirSync("src/io", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  const source = files.map((name) => readFileSync(`src/io/${name}`, "utf8")).join("\n");
  const named = new Set([...source.matchAll(/\bsetting\("(\w+)"/g)].map(([, option]) => option));
  expect(named.size).toBeGreaterThan(10);
  expect([...named].filter((option) => !(option in READING) && !NEVER_NAMED.includes(option))).toEqual([]);
});

test("a message names a setting as its control shows it", () => {
  const advice = phrase`Use ${setting("decimal", ",")}, or ${setting("onError", "skip")}.`;
  expect(word(advice, asControl)).toBe("Use Decimal mark: comma, or Skip bad rows.");
});

test("choices of columns that the file no longer has are dropped, and other settings stay", () => {
  const options = { target: "gone", drop: ["a", "gone"], missing: ["gone"] };
  expect(fitted(options, ["a", "y"])).toEqual({ drop: ["a"], missing: ["gone"] });
});
