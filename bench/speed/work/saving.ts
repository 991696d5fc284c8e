/** Prints the peak resident bytes of a process that learns a keyed model, learns and saves it, or loads it. */
import { AdaptiveRegressor, KeyedRegressor, keyed } from "online-newton";
import { loadFile, saveFile } from "online-newton/node";
import { uniform } from "../data.js";
import { settings } from "./serve.js";

const given = settings({ does: "learn", keys: "100000", path: "" });
const keys = Number(given.keys);

function learned(): KeyedRegressor {
  const model = keyed({ by: "shop", create: () => new AdaptiveRegressor() });
  const random = uniform(5);
  for (let i = 0; i < 3 * keys; i++) {
    const [a, b, c] = [random(), random(), random()];
    model.learnOne({ shop: `shop-${i % keys}`, a, b, c }, a - 2 * b + random());
  }
  return model;
}

const model = given.does === "load" ? loadFile(given.path, { as: KeyedRegressor }) : learned();
if (given.does === "save") saveFile(given.path, model);
const prediction = model.predictOne({ shop: `shop-${keys - 1}`, a: 1, b: 0, c: 0 });
console.log(JSON.stringify({ peak: 1024 * process.resourceUsage().maxRSS, answer: `${model.size} ${prediction}` }));
