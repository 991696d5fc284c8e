import type { Command } from "commander";
import { printable, quote } from "../core/errors.js";
import { plural } from "../core/words.js";
import type { Summary } from "../table/summary.js";
import { examples, number } from "./flags.js";
import { aligned } from "./print.js";

interface Flags {
  top?: number;
  key?: string;
  json?: boolean;
}

const SHOWN_KEYS = 5;

export function addInspectCommand(program: Command): void {
  program
    .command("inspect")
    .description("show a saved model's rows, metrics and strongest features")
    .argument("<model>", "a file that learn saved")
    .option("--top <count>", "how many features to show (default: 10)", number)
    .option("--key <key>", "show the features of this key's model")
    .option("--json", "print it as JSON")
    .addHelpText("after", examples("online-newton inspect model.json", "online-newton inspect shops.json --key Oslo"))
    .action(async (path: string, { json, ...flags }: Flags) => {
      const { loadTableModel } = await import("../node/starting-point.js");
      const { summarize } = await import("../table/summary.js");
      const { scoreLines } = await import("./score-lines.js");
      const model = await loadTableModel(path);
      const summary = summarize(model, flags);
      const lines = json
        ? [JSON.stringify(summary)]
        : [...facts(summary), "", ...scoreLines(model), ...features(summary)];
      console.log(lines.map(printable).join("\n"));
    });
}

function facts({ rows, task, target, positive, unlabelled, skipped, settings, by, keys, frozen }: Summary): string[] {
  const { model = "adaptive", drift, optimizer, ...numbers } = settings;
  const given = Object.entries(numbers).flatMap(([name, value]) => (value === undefined ? [] : `${name} ${value}`));
  const states = [...(frozen ? ["frozen"] : []), ...(drift === false ? ["no drift"] : [])];
  const passed = [
    unlabelled > 0 && `${plural(unlabelled, "row")} without a target`,
    skipped > 0 && `${plural(skipped, "row")} skipped`,
  ];
  const lines = [
    ["Model", [optimizer ? `linear, with ${optimizer}` : model, ...states, ...given].join(", ")],
    ["Target", `${quote(target)}, ${task}${positive === undefined ? "" : `, positive class ${quote(positive)}`}`],
    ["Learned", [plural(rows, "row"), ...passed.filter(Boolean)].join("; ")],
  ];
  if (keys !== undefined) {
    const some = keys.slice(0, SHOWN_KEYS).map(quote).join(", ") + (keys.length > SHOWN_KEYS ? ", …" : "");
    lines.push(["Keys", `${plural(keys.length, "model")} by ${quote(by)}: ${some}`]);
  }
  return aligned(lines, 2);
}

function features({ strongest, keys, task, settings }: Summary): string[] {
  if (strongest.length === 0) return keys === undefined ? [] : ["", "Add --key to see one model's strongest features."];
  const digits = (value: number): string => String(Number(value.toPrecision(4)));
  const classes = task === "multiclass";
  const terms = strongest.some(({ term }) => term !== undefined);
  const head = [
    "Strongest features",
    ...(classes ? ["class"] : []),
    ...(terms ? ["term"] : []),
    settings.optimizer ? "scaled weight" : "weight",
    "strength",
  ];
  const body = strongest.map(({ feature, label, term, weight, strength }) => [
    feature,
    ...(classes ? [String(label ?? "")] : []),
    ...(terms ? [term ?? ""] : []),
    digits(weight),
    digits(strength),
  ]);
  return ["", ...aligned([head, ...body], head.length - 2)];
}
