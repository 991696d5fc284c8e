import type { LearnerResult, Results } from "../../race/results.js";
import { figure, isBaseline } from "../wording.js";
import { Card, type Child, code, element, fill } from "./dom.js";
import { barItem } from "./tables.js";

type Tone = "raises" | "lowers" | "varies";

function toneOf(weight: number): Tone {
  return weight > 0 ? "raises" : weight < 0 ? "lowers" : "varies";
}

function meaningOf(tone: Tone, { task, target, positive = "" }: Results): Child[] {
  if (tone === "varies") return ["Grey: no single sign, as its effect depends on its value"];
  const start = tone === "raises" ? "Plus: more of it" : "Minus: more of it";
  if (task === "regression") return [`${start} ${tone} `, code(target)];
  const subject = task === "binary" ? ["the class ", code(positive)] : ["the class after the arrow"];
  return [`${start} makes `, ...subject, tone === "raises" ? " likelier" : " less likely"];
}

/** A learner's strongest features, with a key to the colours and signs. */
export class FeaturesCard {
  private readonly items = element("ol", { class: "features" });
  private readonly key = element("ul", { class: "hint key" });
  private readonly card = new Card("Strongest features", this.items, this.key);
  readonly root: HTMLElement = this.card.root;

  show(results: Results, learner: LearnerResult): void {
    const { strongest, standardized } = learner;
    const tones = (["raises", "lowers", "varies"] as const).filter((tone) =>
      strongest.some(({ weight }) => toneOf(weight) === tone),
    );
    const effect = results.task === "regression" ? "prediction" : "log-odds";
    const numbers = ` A number is the change in the ${effect} for one ${standardized ? "standard deviation" : "unit"}.`;
    const none = isBaseline(learner) ? "A baseline ignores the features." : "No feature has helped so far.";
    const { keys } = results;
    const whose = keys ? [" of ", code(keys.largest), ", the key with the most rows"] : [];
    const some = ["A longer bar counts for more in the frozen model", ...whose, "."];
    const signed = tones.some((tone) => tone !== "varies");
    fill(this.card.hint, ...(strongest.length === 0 ? [none] : some), signed && numbers);
    fill(
      this.items,
      ...strongest.map(({ feature, weight, strength }) => {
        const amount = weight === 0 ? "" : `${weight < 0 ? "−" : "+"}${figure(Math.abs(weight))}`;
        return barItem(feature, amount, strength / (strongest[0].strength || 1), toneOf(weight));
      }),
    );
    fill(
      this.key,
      ...tones.map((tone) => element("li", {}, element("span", { class: `bar ${tone}` }), ...meaningOf(tone, results))),
    );
  }
}
