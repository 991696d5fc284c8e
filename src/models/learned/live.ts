import type { RowCheck } from "../../core/engine.js";
import type { Label } from "../../core/labels.js";
import type { Row } from "../../core/row.js";
import type { BlockLearner } from "../../core/row-block.js";
import type { Scores } from "../../core/scores.js";
import type { Snapshot, State } from "../../core/state.js";
import { type AdaptiveOptions, savedOptions, withDefaults } from "../../features/options.js";
import { flattenAlike } from "../../features/shapes.js";
import { Learner, type Trees } from "../../learner/learner.js";
import { LearnerBlocks } from "./blocks.js";
import { admit, Classes } from "./classes.js";
import { answerWith, familyFor, passing, RuleEngine } from "./engine.js";

export interface AdaptiveClassifierOptions<L extends Label = Label> extends AdaptiveOptions {
  /** The labels known beforehand. Others may still appear, but have probability 0 until they do. */
  // The indexing keeps these from narrowing the type of later labels, unless that is asked for.
  classes?: readonly [L][L extends unknown ? 0 : never][];
  /** A label past this many is refused. Default: 100. */
  maxClasses?: number;
}

type TreesOf = (drift: boolean, scores: number) => Trees;

/** The options that a saved classifier was made with, and its classes so far. */
export function savedClassifierOptions(state: State): AdaptiveClassifierOptions {
  const classes = state.list("classes") as Label[];
  // A forged list of classes must not make a model far larger than its file.
  state.expect("constant", state.numbers("constant").length >= classes.length - 1, "enough for the classes");
  return { ...savedOptions(state), classes, maxClasses: state.number("maxClasses") };
}

/** A `Learner` that learns the user's labels, or numbers if it has no `known` classes. */
export class LearnerEngine extends RuleEngine<Learner> {
  override isFrozen = false;
  override flatten = flattenAlike;

  private constructor(options: AdaptiveOptions, known: Classes | undefined, treesOf: TreesOf | undefined) {
    const [settled, scores] = [withDefaults(options), known?.scores ?? 1];
    super(new Learner(settled, familyFor(known), scores, treesOf?.(settled.drift, scores)), known);
  }

  static ofClasses(options: AdaptiveClassifierOptions, treesOf?: TreesOf): LearnerEngine {
    return new LearnerEngine(options, new Classes(options.classes ?? [], options.maxClasses ?? 100), treesOf);
  }

  static ofQuantity(options: AdaptiveOptions, treesOf?: TreesOf): LearnerEngine {
    return new LearnerEngine(options, undefined, treesOf);
  }

  override learn(row: Row, y: Label, weight: number, memo?: Float64Array): void {
    if (weight > 0) this.predictor.learn(row, this.admit(y), weight, memo);
  }

  override scoreAndLearn(row: Row, y: Label, weight: number, scores: Scores): void {
    const { predictor, known } = this;
    const count = known?.scores;
    predictor.prepare(row);
    if (known) known.answer(predictor.means(), scores);
    else if (scores.level > 0) answerWith(predictor.distribution(passing), scores);
    else scores.setValue(predictor.means()[0]);
    if (weight === 0) return;
    const target = this.admit(y);
    if (known?.scores !== count) predictor.prepare(row);
    predictor.learnRead(row, target, weight);
  }

  /** Trees work between the kernel's calls, so they take one row at a time. */
  override blocks(): BlockLearner | undefined {
    return this.predictor.trees ? undefined : new LearnerBlocks(this.predictor, this.known);
  }

  override memo(row: Row): Float64Array {
    return this.predictor.memo(row);
  }

  override check(): RowCheck {
    const known = this.known?.copy();
    return (_row, y) => {
      if (known && y !== undefined) admit(known, y);
    };
  }

  /** The learner's target for a label that is about to be learned. A new class changes the scores, so call it first. */
  admit(y: Label): number {
    const { predictor, known } = this;
    if (known === undefined) return y as number;
    const index = admit(known, y);
    if (predictor.scores < known.scores) predictor.addClass();
    return index;
  }

  /** @see Learner.freeze */
  freeze(finished = true): RuleEngine {
    return new RuleEngine(this.predictor.freeze(finished), this.known && Classes.just(this.known.labels));
  }

  override state(): Snapshot["state"] {
    return { ...this.known?.state(), ...this.predictor.state() };
  }

  /** Fills a new engine that has the saved options. */
  restore(state: State): void {
    this.known &&= Classes.restore(state);
    this.predictor.restore(state);
  }
}
