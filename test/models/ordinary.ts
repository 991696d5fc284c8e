// Random but ordinary streams, and what must hold on each of them for every model, live and frozen.
// A stream is a task, a few columns of kinds that real tables have, and perhaps a mishap. Its seed fixes it whole.
import { AdaptiveClassifier, AdaptiveRegressor, BoostedClassifier, BoostedRegressor } from "online-newton";

const api = { AdaptiveClassifier, AdaptiveRegressor, BoostedClassifier, BoostedRegressor };

/** The frozen model is tried on so many later rows. */
const LATER = 1500;

function generator(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  const uniform = () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  };
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const pick = (...options) => options[Math.floor(uniform() * options.length)];
  return { uniform, normal, pick };
}

/** Each kind makes a function from a row's number to [the cell, an effect of about unit size]. */
function columnKinds({ uniform, normal, pick }) {
  const category = (size, index) => {
    const effects = Array.from({ length: size }, normal);
    return (i) => ((k) => [`c${k}`, effects[k]])(index(i));
  };
  const number = (cell) => (i) => ((z) => [cell(z, i), z])(normal());
  return {
    number: () => ((scale, offset) => number((z) => offset + scale * z))(pick(1e-4, 1, 1e5), pick(0, 0, 1e6)),
    skewed: () => number((z) => 100 * Math.exp(z)),
    flag: () =>
      (
        (share) => () =>
          uniform() < share ? [true, 1] : [false, 0]
      )(pick(0.01, 0.1, 0.5)),
    "often missing": () => number((z) => (uniform() < 0.4 ? null : z)),
    "missing as -999": () => number((z) => (uniform() < 0.05 ? -999 : z)),
    "numerals from a database": () => number((z) => (50 + 10 * z).toFixed(2)),
    category: () => ((size) => category(size, () => Math.floor(size * uniform())))(pick(3, 12, 40)),
    "long-tailed category": () => category(500, () => Math.floor(500 * uniform() ** 4)),
    "category in runs": () =>
      ((size, run) => category(size, (i) => Math.floor(i / run) % size))(pick(7, 24), pick(5, 15)),
    "time stamp": () => ((step) => (i) => [new Date(1.7e12 + i * step), 0])(pick(60e3, 600e3, 3600e3)),
    "row number": () => (i) => [i + 1, 0],
    "unique ID": () => (i) => [`id-${i}`, 0],
    constant: () => () => [7, 0],
  };
}

/** More of what tables hold. */
function moreKinds({ uniform, normal, pick }) {
  const number = (cell) => (i) => ((z) => [cell(z, i), z])(normal());
  const inRuns = (run, draw) => {
    const drawn = [];
    return (i) => {
      if (i % run === 0) drawn[0] = draw(i);
      return drawn[0];
    };
  };
  return {
    "two codes": () => number((z) => (uniform() < 0.1 ? pick(-1, 9999) : 40 + 5 * z)),
    "mostly zero": () => () => (uniform() < 0.8 ? [0, 0] : ((z) => [50 * Math.exp(z), 1 + z / 2])(normal())),
    "heavy tails": () => () => ((value) => [value, Math.tanh(value)])(normal() / normal()),
    "price that changes weekly": () =>
      inRuns(pick(50, 400), () => ((z) => [Math.round(20 + 2 * z) - 0.01, z / 2])(normal())),
    "session ID": () => inRuns(pick(3, 30), (i) => [`s${i}`, 0]),
    "counter that resets": () => ((period) => (i) => [i % period, 0])(pick(7, 500, 2500)),
    "random walk": () => {
      let level = 100;
      return () => {
        level += normal();
        return [level, 0];
      };
    },
    "exponential growth": () => (i) => [Math.exp(i / 400) * (1 + uniform()), 0],
    "column that starts late": () => ((from) => number((z, i) => (i < from ? undefined : z)))(pick(100, 900)),
    "postal code": () => () => ((k) => [`${k}`.padStart(5, "0"), Math.sin(k)])(37 * Math.floor(30 * uniform())),
    bigint: () => number((z) => BigInt(Math.round(1e12 + 1e6 * z))),
    tags: () => () => ((tags) => [tags, Number(tags.includes("a"))])([..."abcdefgh"].filter(() => uniform() < 0.2)),
  };
}

/** Each task gives, for a row's score, its target and the best prediction. */
function tasks({ uniform, normal, pick }) {
  const poisson = (mean) => {
    let events = 0;
    for (let product = uniform(); product > Math.exp(-mean); product *= uniform()) events++;
    return events;
  };
  const classes = (scoresOf) => (score) => {
    const odds = scoresOf(score).map(Math.exp);
    const best = odds.map((value) => value / odds.reduce((a, b) => a + b));
    const left = uniform();
    return {
      y: Math.max(
        0,
        best.findIndex((_, k) => left < best.slice(0, k + 1).reduce((a, b) => a + b)),
      ),
      best,
    };
  };
  return {
    "even classes": () => classes((score) => [0, score]),
    "a rare class": () => ((level) => classes((score) => [0, level + 0.7 * score]))(pick(-3, -4, -5.3)),
    "four classes": () => classes((score) => [0, score, -score - 1, -3]),
    number: () =>
      ((scale, offset) => (score) => ({ y: offset + scale * (score + normal()), best: offset + scale * score }))(
        pick(0.01, 1, 1e4),
        pick(0, 1e3),
      ),
    count: () =>
      (
        (level) => (score) =>
          ((mean) => ({ y: poisson(mean), best: mean }))(level * Math.exp(0.4 * score))
      )(pick(0.3, 5)),
    amount: () => (score) =>
      ((mean) => ({ y: mean * Math.exp(0.7 * normal() - 0.245), best: mean }))(200 * Math.exp(0.4 * score)),
  };
}

export function streamOf(seed, lengths) {
  const random = generator(seed);
  const { pick, uniform } = random;
  const [kinds, allTasks] = [{ ...columnKinds(random), ...moreKinds(random) }, tasks(random)];
  const task = pick(...Object.keys(allTasks));
  const names = Array.from({ length: pick(1, 2, 4, 8) }, () => pick(...Object.keys(kinds)));
  const columns = names.map((name) => kinds[name]());
  const outcome = allTasks[task]();
  const [rows, strength] = [pick(...lengths), pick(0, 0.5, 1.5)];
  const mishap =
    task === "number" ? pick(undefined, undefined, "three wild targets", "three wild targets at the end") : undefined;
  const wildFrom =
    mishap === undefined ? Infinity : mishap.endsWith("end") ? rows - 3 : Math.floor((rows / 3) * uniform());
  const data = Array.from({ length: rows + LATER }, (_, i) => {
    const cells = columns.map((column) => column(i));
    const score = (strength * cells.reduce((sum, [, effect]) => sum + effect, 0)) / Math.sqrt(cells.length);
    const row = { x: Object.fromEntries(cells.map(([cell], j) => [`x${j}`, cell])), ...outcome(score) };
    return i >= wildFrom && i < wildFrom + 3 ? { ...row, y: -9.99e8, isWild: true } : row;
  });
  return { task, names, rows, strength, mishap, data };
}

/**
 * Loss is the expected excess over the best prediction: Kullback-Leibler divergence, or squared distance. The noise of
 * the labels is thus left out. `noise` is the loss that even the best prediction has.
 */
export function judge({ task, names, rows, data }, kind) {
  const classCount = data[0].best.length;
  const model = classCount
    ? new api[`${kind}Classifier`]({ classes: [...data[0].best.keys()] })
    : new api[`${kind}Regressor`]();
  const predict = (from, x) =>
    classCount ? ((map) => data[0].best.map((_, k) => map.get(k)))(from.predictProbaOne(x)) : from.predictOne(x);
  const excess = (best, said) =>
    classCount ? best.reduce((sum, p, k) => sum + p * Math.log(p / Math.max(said[k], 1e-15)), 0) : (best - said) ** 2;
  const seen = new Array(classCount ?? 1).fill(classCount ? 0.5 : 0);
  let clean = classCount ? classCount / 2 : 0;
  const views = { live: { ours: 0, constant: 0, noise: 0 }, frozen: { ours: 0, constant: 0, noise: 0 } };
  const faults = new Set();
  let [frozen, covered] = [undefined, 0];
  for (const [i, { x, y, best, isWild }] of data.entries()) {
    if (i === rows) frozen = model.freeze();
    if (i >= rows / 2 && !isWild && (frozen || !data[i - 1].isWild)) {
      const [view, said] = [views[frozen ? "frozen" : "live"], predict(frozen ?? model, x)];
      view.ours += excess(best, said);
      view.constant += excess(best, classCount ? seen.map((times) => times / clean) : seen[0] / clean);
      view.noise += classCount ? -Math.log(best[y]) : (y - best) ** 2;
      if (frozen && !classCount) {
        const [low, high] = frozen.predictInterval(x, 0.9);
        covered += (low <= y && y <= high) / LATER;
        if (task !== "number" && Math.min(said, low) < 0) faults.add("a negative prediction or bound");
      }
    }
    if (frozen) continue;
    model.learnOne(x, y);
    if (!isWild) [seen[classCount ? y : 0], clean] = [seen[classCount ? y : 0] + (classCount ? 1 : y), clean + 1];
  }
  const learnable =
    names.every((name) => /^(number|numerals|missing as|constant|unique|row|time)/.test(name)) &&
    /^(number|even)/.test(task);
  for (const [name, { ours, constant, noise }] of Object.entries(views)) {
    const ratio = (noise + ours) / (noise + constant);
    if (!(ratio <= 1.05)) faults.add(`${name} loss is ${ratio.toPrecision(3)} times a constant's`);
    else if (learnable && ours > 0.25 * constant + 0.03 * noise) faults.add(`${name} model misses a plain linear rule`);
  }
  if (!classCount && !(covered >= 0.82)) faults.add(`90% intervals cover ${Math.round(100 * covered)}%`);
  return {
    faults: [...faults],
    worst: Math.max(...Object.values(views).map(({ ours, constant, noise }) => (noise + ours) / (noise + constant))),
  };
}
