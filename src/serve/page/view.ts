import { plural } from "../../core/words.js";
import { Chart } from "../../report/page/chart.js";
import { band, Card, type Child, code, element, fill } from "../../report/page/dom.js";
import { barItem } from "../../report/page/tables.js";
import { figure, percent, whole } from "../../report/wording.js";
import type { History, Status } from "../status.js";
import { LINES, MEASURES, qualityDrawing, trafficDrawing } from "./drawings.js";

const SHOWN_ACTIONS = 12;

function keyOf(name: keyof typeof LINES, text: string = name): HTMLElement {
  const isDashed = name === "Constant" || name === "Learned";
  const line = isDashed ? "repeating-linear-gradient(90deg, currentColor 0 4px, transparent 0 7px)" : "currentColor";
  const swatch = element("span", { class: "swatch", style: `color: var(${LINES[name]}); background: ${line}` });
  return element("span", { class: "tag" }, swatch, text);
}

function trafficCard(title: string, chart: Chart): HTMLElement {
  return new Card(title, element("p", { class: "legend" }, keyOf("Answered"), keyOf("Learned")), chart.root).root;
}

function leadOf({ lead }: Status): string {
  if (lead === undefined) return "Its lead over a uniform choice is being worked out.";
  const range = `${figure(lead.lower)} to ${figure(lead.upper)}, at 95%, on the last ${plural(lead.rows, "reward")}`;
  if (lead.lower > 0)
    return `It earns ${figure(lead.reward)} more for each choice than a uniform one would (${range}).`;
  if (lead.upper < 0)
    return `It earns ${figure(-lead.reward)} less for each choice than a uniform one would (${range}).`;
  return `Its lead over a uniform choice is not yet certain (${range}). A higher --epsilon would tell sooner.`;
}

/** The page's headline, and the sentence below it. */
function verdictOf(status: Status): Child[][] {
  const { measure, recent } = status.quality;
  const { rows, value, constant } = recent;
  if (status.counts.answered === 0) {
    return [["Waiting for the first event"], ["Post one to ", code("/events"), "."]];
  }
  if (value === undefined)
    return [["No answer has been scored yet"], ["A row is scored when it is learned with its label."]];
  const latest = `the last ${plural(rows, "row")}`;
  if (constant === undefined) return [[`The mean reward is ${figure(value)} on ${latest}`], [leadOf(status)]];
  const gain = 1 - value / constant;
  const standing = !(Math.abs(gain) >= 0.005)
    ? "level with a constant's"
    : `${percent(Math.abs(gain))} ${gain > 0 ? "below" : "above"} a constant's`;
  return [
    [`On ${latest} the ${MEASURES[measure]} is ${standing}`],
    ["Each row is scored by the answer that it got before its label came."],
  ];
}

function tilesOf({ counts, quality, rows, waiting, keys }: Status): HTMLElement[] {
  const { measure, recent, overall } = quality;
  const tile = (name: string, amount: string, note: string): HTMLElement =>
    element(
      "div",
      { class: "card" },
      element("dt", {}, name),
      element("dd", { class: "amount" }, amount),
      element("dd", { class: "hint" }, note),
    );
  const score = (name: string, { value, constant, accuracy, coverage, rows: scored }: typeof recent): HTMLElement => {
    const share =
      accuracy === undefined
        ? coverage !== undefined && `${percent(coverage)} in their intervals`
        : `${percent(accuracy)} right`;
    const notes = [
      share,
      constant === undefined ? `Of ${plural(scored, "row")}` : `A constant's loss is ${figure(constant)}`,
    ];
    return tile(`${name} ${MEASURES[measure]}`, figure(value ?? Number.NaN), notes.filter(Boolean).join(". "));
  };
  const models = keys > 1 ? `by ${plural(keys, "model")}` : "by one model";
  return [
    score("Recent", recent),
    score("Overall", overall),
    tile("Events", whole(counts.events), `${whole(counts.refused)} refused, ${whole(counts.resent)} resent`),
    tile("Rows learned", whole(rows), counts.defaulted ? `${whole(counts.defaulted)} with the default label` : models),
    tile("Rows waiting", whole(waiting), `${whole(counts.dropped)} dropped`),
    tile("Labels without a row", whole(counts.unknown + counts.expired), `${whole(counts.expired)} came too late`),
  ];
}

/** The state of a service. It is shown anew every few seconds. */
export class ServiceView {
  private readonly verdict = element("h2", { class: "verdict" });
  private readonly detail = element("p", { class: "hint" });
  private readonly offline = element("p", { class: "hint offline", role: "alert" });
  private readonly warnings = element("ul", { class: "card notes warnings", "aria-label": "Warnings" });
  private readonly tiles = element("dl", { class: "tiles" });
  private readonly charts = { quality: new Chart(), minutes: new Chart(), days: new Chart() };
  private readonly legend = element("p", { class: "legend" });
  private readonly quality = new Card("Quality over time", this.legend, this.charts.quality.root);
  private readonly bars = element("ol", { class: "features" });
  private readonly ranking = new Card("Strongest columns", this.bars);

  constructor(root: HTMLElement) {
    this.quality.root.classList.add("quality");
    fill(
      root,
      element("section", { class: "card summary" }, this.verdict, this.detail, this.offline),
      this.warnings,
      this.tiles,
      band("Learning", undefined, this.quality.root, this.ranking.root),
      band(
        "Traffic",
        undefined,
        trafficCard("The last ten minutes", this.charts.minutes),
        trafficCard("The last two days", this.charts.days),
      ),
    );
  }

  show(status: Status, history: History): void {
    const { measure } = status.quality;
    const [headline, detail] = verdictOf(status);
    fill(this.verdict, ...headline);
    fill(this.detail, ...detail);
    fill(this.offline);
    fill(this.warnings, ...status.warnings.map(({ message }) => element("li", {}, message)));
    fill(this.tiles, ...tilesOf(status));
    const window = Math.max(0, ...history.quality.map(({ rows }) => rows));
    const stretch = history.quality.length > 1 && ` Each point is of up to ${plural(window, "row")} before it.`;
    fill(this.quality.hint, measure === "Reward" ? "Higher is better." : "Lower is better.", stretch);
    fill(this.legend, ...(measure === "Reward" ? [] : [keyOf("Model"), keyOf("Constant")]));
    this.charts.quality.draw(qualityDrawing(measure, history.quality));
    this.charts.minutes.draw(trafficDrawing(history.minutes, "minutes", "5 seconds"));
    this.charts.days.draw(trafficDrawing(history.days, "hours", "30 minutes"));
    if (status.actions) this.showActions(status.actions);
    else this.showStrongest(status);
  }

  showOffline(reason: string): void {
    fill(this.offline, `These figures are no longer live. ${reason}`);
  }

  private showActions(actions: NonNullable<Status["actions"]>): void {
    const cut = actions.length > SHOWN_ACTIONS && ` These are the commonest of ${whole(actions.length)}.`;
    fill(this.ranking.title, "Actions");
    fill(
      this.ranking.hint,
      actions.length === 0 ? "None has been chosen yet." : "Each action's share of the choices, and its mean reward.",
      cut,
    );
    const item = ({ id, share, reward }: (typeof actions)[number]): HTMLElement =>
      barItem(id, `${percent(share)} · ${figure(reward ?? Number.NaN)}`, share / actions[0].share, "raises");
    fill(this.bars, ...actions.slice(0, SHOWN_ACTIONS).map(item));
  }

  private showStrongest({ strongest, key, keys }: Status): void {
    const whose = key !== "" ? [" of the key ", code(key)] : keys > 1 ? [" of events with no key"] : [];
    const others = keys > 1 ? [" For another key, add ", code("?key=NAME"), " to the address."] : [];
    const hint = ["A longer bar counts for more in the model", ...whose, ".", ...others];
    fill(this.ranking.hint, ...(strongest.length === 0 ? ["No column has helped so far."] : hint));
    const longest = strongest[0]?.strength || 1;
    fill(this.bars, ...strongest.map(({ feature, strength }) => barItem(feature, "", strength / longest, "raises")));
  }
}
