import type { Label } from "../core/labels.js";
import type { AveragePrecision } from "../metrics/average-precision.js";
import type { CalibrationBin, ConfusionMatrix, PrecisionRecall } from "./results.js";

const BINS = 10;

/** How often predictions came true, in ten equal ranges of their probability. */
export class Calibration {
  private readonly bins = Array.from({ length: BINS }, () => ({ probabilities: 0, hits: 0, rows: 0 }));

  add(probability: number, cameTrue: boolean): void {
    const bin = this.bins[Math.min(Math.floor(probability * BINS), BINS - 1)];
    bin.probabilities += probability;
    bin.hits += Number(cameTrue);
    bin.rows++;
  }

  read(): CalibrationBin[] {
    return this.bins
      .filter(({ rows }) => rows > 0)
      .map(({ probabilities, hits, rows }) => ({ predicted: probabilities / rows, observed: hits / rows, rows }));
  }
}

const CURVE_POINTS = 100;

/** The metric's curve, thinned to a bounded number of points that hold the best one. */
export function precisionRecallOf(metric: AveragePrecision, prevalence: number): PrecisionRecall | undefined {
  const points = metric.curve();
  if (points.length === 0) return undefined;
  const best = points.reduce((a, b) => (b.f1 > a.f1 ? b : a));
  const step = Math.ceil(points.length / CURVE_POINTS);
  const curve = points.filter((point, i) => point === best || (points.length - 1 - i) % step === 0);
  return { curve, best, prevalence };
}

const COUNTED_CLASSES = 128;
const SHOWN_CLASSES = 10;
/** One more place, for the classes that came too late to be counted apart. */
const SIDE = COUNTED_CLASSES + 1;

/** Counts of actual against predicted class. */
export class Confusion {
  private readonly places = new Map<Label, number>();
  private readonly counts = new Float64Array(SIDE * SIDE);

  add(actual: Label, predicted: Label): void {
    this.counts[this.placeOf(actual) * SIDE + this.placeOf(predicted)]++;
  }

  read(nameOf: (label: Label) => string): ConfusionMatrix {
    const shown = [...this.places]
      .map(([label, place]) => ({ label, place, rows: this.rowsOf(place) }))
      .sort((a, b) => b.rows - a.rows)
      .slice(0, SHOWN_CLASSES)
      .sort((a, b) => String(a.label).localeCompare(String(b.label), "en", { numeric: true }));
    const size = Math.min(this.places.size, SHOWN_CLASSES + 1);
    const counts = Array.from({ length: size }, () => new Array<number>(size).fill(0));
    const positions = new Array<number>(SIDE).fill(SHOWN_CLASSES);
    for (const [position, { place }] of shown.entries()) positions[place] = position;
    this.counts.forEach((count, cell) => {
      if (count > 0) counts[positions[Math.floor(cell / SIDE)]][positions[cell % SIDE]] += count;
    });
    return { classes: shown.map(({ label }) => nameOf(label)), counts };
  }

  private rowsOf(place: number): number {
    return this.counts.subarray(place * SIDE, (place + 1) * SIDE).reduce((sum, count) => sum + count);
  }

  private placeOf(label: Label): number {
    const { places } = this;
    if (places.size < COUNTED_CLASSES && !places.has(label)) places.set(label, places.size);
    return places.get(label) ?? COUNTED_CLASSES;
  }
}
