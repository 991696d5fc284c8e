/**
 * Events through the library alone, with nothing saved or loaded on the way. It is a script, so that it can run on the
 * same Node as the workers that it is compared with.
 */
import { json } from "node:stream/consumers";
import { AdaptiveClassifier, BoostedClassifier, keyed, LabelJoin, save } from "online-newton";

const { events, join: joinOptions, model: modelOptions, boosted } = await json(process.stdin);
const Kind = boosted ? BoostedClassifier : AdaptiveClassifier;
const create = () => new Kind({ classes: [false, true], maxClasses: 2, ...modelOptions });
const model = keyed({ by: "key", create });
const joins = new Map();
const predictions = [];
let refused = 0;
for (const { key, value, time } of events) {
  const { id, features, label } = value;
  if (!joins.has(key)) joins.set(key, new LabelJoin({ model, ...joinOptions }));
  if (typeof value === "string") {
    refused++;
  } else if (features === undefined) {
    if (joins.get(key).label(id, label, { time }).status !== "learned") refused++;
  } else {
    const x = { ...features, key };
    if (joinOptions.defaultLabel !== undefined) joins.get(key).advance(time);
    const said = label === undefined ? joins.get(key).predict(id, x, { time }) : model.predictPending(x);
    predictions.push({ key, id, prediction: said.prediction, probabilities: Object.fromEntries(said.probabilities) });
    if (label === undefined) continue;
    model.learnOne(x, label);
    // Its ID takes a place among the finished ones. `LabelJoin` has no call for that.
    if (id !== undefined) joins.get(key).ledger.markLearned(id, time);
  }
}

const counts = { events: events.length, deadLetters: refused };
let waiting = 0;
for (const join of joins.values()) {
  waiting += join.waiting;
  for (const [name, count] of Object.entries(join.counts)) counts[name] = (counts[name] ?? 0) + count;
}
const models = Object.fromEntries([...model.keys()].map((key) => [key, save(model.get(key))]));
console.log(JSON.stringify({ models, predictions, counts, waiting }));
