import { COUNT, FINITE, type Range, SIZE } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";
import { FlatTrees, MAX_BINS, MAX_TREES, NODE } from "../kernel/tree-kernel.js";
import { Bins } from "./bins.js";
import { type Field, Forest } from "./forest.js";
import type { Plan } from "./grower.js";
import { LiveForest } from "./live-forest.js";
import { packBytes, unpackBytes } from "./packing.js";
import { MAX_FIELDS, type Window } from "./window.js";

/** A leaf's number has 16 bits. */
const MAX_LEAVES = 2 ** 16;
const MAGNITUDE: Range = {
  holds: (value) => value >= 0 && Number.isFinite(value),
  words: "a finite number, 0 or more",
};

export function upTo(most: number, least = 1): Range {
  return {
    holds: (value) => COUNT.holds(value) && value >= least && value <= most,
    words: `a whole number from ${least} to ${most}`,
  };
}

export function forestState({ grown }: Forest): Snapshot["state"] {
  const { fields, trees, values, covers, biases, unit } = grown;
  return {
    fields: fields.map(({ name, bins }) => ({ name, ...bins })),
    trees: trees.roots.length,
    leaves: covers.length,
    nodes: packBytes(trees.nodes),
    values: packBytes(values),
    covers: packBytes(covers),
    biases,
    unit,
  };
}

/** A forest for a model of `scores` scores. */
export function restoreForest(state: State, scores: number): Forest {
  const fields = state.parts("fields").map(restoreField);
  const names = new Set(fields.map(({ name }) => name));
  state.expect(
    "fields",
    names.size === fields.length && names.size <= MAX_FIELDS,
    `at most ${MAX_FIELDS}, all different`,
  );
  const biases = state.numbers("biases", scores);
  const count = state.number("trees", upTo(MAX_TREES));
  const leaves = state.number("leaves", upTo(MAX_LEAVES, count));
  const nodes = new Int32Array(unpackBytes(state, "nodes", 4 * NODE * (2 * leaves - count)));
  const roots = rootsOf(nodes, fields.length, leaves);
  state.expect("nodes", roots.length === count, "whole trees");
  const values = floats(state, "values", leaves * biases.length);
  const covers = floats(state, "covers", leaves);
  const unit = state.number("unit", MAGNITUDE);
  return new Forest({ fields, trees: new FlatTrees(nodes, roots), values, covers, biases, unit });
}

export function liveForestState({ forest, begun, values, precisions }: LiveForest): Snapshot["state"] {
  return { ...forestState(forest), begun, moved: packBytes(values), precisions: packBytes(precisions) };
}

export function restoreLiveForest(state: State, scores: number): LiveForest {
  const forest = restoreForest(state, scores);
  const { length } = forest.grown.values;
  const precisions = floats(state, "precisions", length);
  state.expect(
    "precisions",
    precisions.every((precision) => precision > 0),
    "above 0",
  );
  return new LiveForest(forest, state.number("begun", COUNT), precisions, floats(state, "moved", length));
}

export function restorePlan(state: State, window: Window): Plan {
  return {
    seed: state.number("seed", SIZE),
    size: state.number("size", upTo(window.size)),
    width: state.number("width", upTo(window.columns.length)),
    trees: state.number("trees", upTo(MAX_TREES)),
  };
}

function restoreField(state: State): Field {
  const bins = new Bins(state.boolean("isCategorical"), state.numbers("edges"), state.number("horizon", FINITE));
  state.expect("edges", bins.count <= MAX_BINS, `few enough for ${MAX_BINS} bins`);
  return { name: state.string("name"), bins };
}

function floats(state: State, field: string, length: number): Float32Array {
  const numbers = new Float32Array(unpackBytes(state, field, 4 * length));
  state.expect(field, numbers.every(Number.isFinite), "finite numbers");
  return numbers;
}

/** The nodes that are no node's child. There are none if a walk could leave the nodes, or never end. */
function rootsOf(nodes: Int32Array, fields: number, leaves: number): Int32Array {
  const parents = new Uint8Array(nodes.length / NODE);
  for (let node = 0; node < parents.length; node++) {
    const [word, child] = [nodes[NODE * node], nodes[NODE * node + 1]];
    const isLeaf = (nodes[NODE * node + 2] | nodes[NODE * node + 3]) === 0;
    const isSound = isLeaf
      ? child === node && (word & 0xffff) === 0 && word >>> 16 < leaves
      : child > node && word >>> 0 < fields && parents[child]++ === 0 && parents[child + 1]++ === 0;
    if (!isSound) return new Int32Array(0);
  }
  return Int32Array.from(parents.keys()).filter((node) => parents[node] === 0);
}
