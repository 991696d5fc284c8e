import type { LearnerResult, Results } from "../src/report/index.js";
import { code, fill } from "../src/report/page/dom.js";
import { figure, lossName } from "../src/report/wording.js";
import type { Offer } from "./messages.js";

/** The list of models to download. It names every learner, and says why one cannot be had. */
export class Downloads {
  private results: Results | undefined;
  /** Until the user chooses, the choice is the best that can be had. */
  private chosen: string | undefined;

  constructor(
    private readonly list: HTMLSelectElement,
    private readonly button: HTMLButtonElement,
    private readonly hint: HTMLElement,
  ) {
    list.addEventListener("change", () => {
      this.chosen = list.value;
      this.explain();
    });
  }

  clear(): void {
    this.chosen = undefined;
    this.list.disabled = true;
    this.button.disabled = true;
    fill(this.hint);
  }

  show(results: Results, offers: readonly Offer[]): void {
    const { list } = this;
    this.results = results;
    // The options are changed in place, as the list may be open.
    list.length = offers.length;
    for (const [i, { name, obstacle }] of offers.entries()) {
      const wanted = { value: name, text: obstacle ? `${name} (${obstacle})` : name, disabled: obstacle !== undefined };
      if (list.options[i].text !== wanted.text) Object.assign(list.options[i], wanted);
    }
    // The download is frozen, and the live leader may owe its place to fresh labels.
    const frozenLoss = ({ expectedLoss }: LearnerResult): number => expectedLoss ?? Number.MAX_VALUE;
    const ranked = results.learners.toSorted((a, b) => frozenLoss(a) - frozenLoss(b)).map(({ name }) => name);
    const sound = ranked.filter((name) => offers.some((offer) => offer.name === name && offer.obstacle === undefined));
    const choice = sound.find((name) => name === this.chosen) ?? sound[0] ?? "";
    if (list.value !== choice) list.value = choice;
    list.disabled = false;
    this.button.disabled = sound.length === 0;
    this.explain();
  }

  private explain(): void {
    const { results, list } = this;
    const expected = (learner: string): number | undefined =>
      results?.learners.find(({ name }) => name === learner)?.expectedLoss;
    const [loss, baseline = Number.POSITIVE_INFINITY] = [expected(list.value), expected("Baseline")];
    const command = code("online-newton predict");
    if (results === undefined || loss === undefined) {
      fill(this.hint, "The download is a frozen model, for ", command, ".");
      return;
    }
    const ending = loss < baseline ? "." : ", which is no better than the baseline.";
    fill(this.hint, `The download is frozen: expect ${lossName(results)} ${figure(loss)} from `, command, ending);
  }
}
