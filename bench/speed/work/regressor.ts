/** A unit is one pass over a stream by the regressor of the package in the folder `build`: a new live one, or a frozen one. */
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { streamRows } from "../streams.js";
import { serve, settings } from "./serve.js";

const given = settings({ build: ".", model: "AdaptiveRegressor", view: "live", folder: "", rows: "Infinity" });
const library: typeof import("online-newton") = await import(pathToFileURL(resolve(given.build, "dist/index.js")).href);
const Regressor = library[given.model as "AdaptiveRegressor" | "BoostedRegressor"];
const rows = streamRows(given.folder, "pm25", Number(given.rows));

function taught(): InstanceType<typeof Regressor> {
  const model = new Regressor();
  for (const [x, y] of rows) {
    model.predictOne(x);
    model.learnOne(x, y as number);
  }
  return model;
}

const frozen = given.view === "frozen" ? taught().freeze() : undefined;

await serve({
  run(count: number): undefined {
    for (let pass = 0; pass < count; pass++) {
      if (frozen === undefined) taught();
      else for (const [x] of rows) frozen.predictOne(x);
    }
  },
});
