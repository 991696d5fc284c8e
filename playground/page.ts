/** The controls. All reading and learning is the worker's, so the page only ever draws. */

import type { Phrase, Setting } from "../src/core/phrase.js";
import { plural } from "../src/core/words.js";
import type { LearnerResult, RaceOptions, Results } from "../src/report/index.js";
import { element, fill } from "../src/report/page/dom.js";
import { ResultsView } from "../src/report/page/view.js";
import { score } from "../src/report/wording.js";
import { asControl } from "./controls.js";
import { Downloads } from "./downloads.js";
import { applySetting, FileForm } from "./file-form.js";
import type { News, Order, Sample, Settings } from "./messages.js";

function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

const form = byId<HTMLFormElement>("settings");
const source = form.elements.namedItem("source") as RadioNodeList;
const [picker, lr, eps, maxClasses] = ["file", "lr", "eps", "maxClasses"].map(byId<HTMLInputElement>);
const [shuffle, drift] = ["shuffle", "drift"].map(byId<HTMLInputElement>);
const [forgetting, learner] = ["forgetting", "learner"].map(byId<HTMLSelectElement>);
const [stop, again, download] = ["stop", "again", "download"].map(byId<HTMLButtonElement>);
const [status, error, effect, results] = ["status", "error", "effect", "results"].map(byId);
const [question, keep, discard] = ["question", "keep", "discard"].map(byId);
const progress = byId<HTMLProgressElement>("progress");
const view = new ResultsView(results);
const downloads = new Downloads(learner, download, byId("promise"));

/** A race of this many rows takes long enough to repeat that its models are not discarded unasked. */
const LONG_RACE = 20_000;
/** An error's message, repeated beside the control that it leads to. */
const advice = element("p", { class: "advice" });

let own: { file: File; form: FileForm } | undefined;
/** Whether the user has ticked or unticked Shuffle for this file. Until then the worker decides. */
let hasChosenOrder = false;
let worker: Worker | undefined;
/** Whether the results on show are those of an earlier race. */
let stale = true;
/** Results that wait for the next frame. Newer ones replace them, so the page cannot fall behind. */
let undrawn: Results | undefined;

/** The race on show: the rows that it has learned, and whether the user has stopped it or downloaded its end. */
let race = { rows: 0, isStopped: false, isSaved: false };

/** A slider's positions are …, 0.1, 0.2, 0.5, 1, 2, 5, 10, … */
function readSlider(slider: HTMLInputElement): number | undefined {
  const power = Math.floor(slider.valueAsNumber / 3);
  const value = Number(`${[1, 2, 5][slider.valueAsNumber - 3 * power]}e${power}`);
  slider.ariaValueText = value < 1e-3 ? value.toExponential() : String(value);
  fill(byId(`${slider.id}-value`), slider.ariaValueText);
  return slider.value === slider.defaultValue ? undefined : value;
}

function readRaceOptions(): RaceOptions {
  return {
    lr: readSlider(lr),
    eps: readSlider(eps),
    forgetting: Number(forgetting.value) || undefined,
    drift: drift.checked ? false : undefined,
    maxClasses: maxClasses.value === "" ? undefined : maxClasses.valueAsNumber,
  };
}

function order(message: Order): void {
  worker?.postMessage(message);
}

/** Stop and Run again are two buttons, so that a late or second click on Stop cannot discard the models. */
function setRunning(running: boolean, text: string): void {
  // Not `disabled`, which would drop the keyboard's focus.
  stop.ariaDisabled = String(!running);
  again.ariaDisabled = String(running);
  fill(status, text);
}

/** Ends the race in progress, however busy it is, and starts one with the form's settings. */
function start(paced: boolean): void {
  const chosen = source.value === "file" ? own : undefined;
  const settings: Settings = {
    source: chosen?.file ?? (source.value as Sample),
    reading: chosen?.form.read() ?? {},
    racing: readRaceOptions(),
    shuffle: hasChosenOrder ? shuffle.checked : undefined,
    paced: paced && !matchMedia("(prefers-reduced-motion: reduce)").matches,
  };
  byId("file-settings").hidden = chosen === undefined;
  error.hidden = true;
  question.hidden = true;
  advice.remove();
  shuffle.checked &&= hasChosenOrder;
  race = { rows: 0, isStopped: false, isSaved: false };
  downloads.clear();
  progress.value = 0;
  stale = true;
  undrawn = undefined;
  setRunning(true, "Learning…");
  worker?.terminate();
  worker = new Worker("worker.js", { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<News>) => receive(data);
  worker.onerror = ({ message }) =>
    fail([message ?? "The worker did not load. Is `npm run playground` still running?"]);
  order({ kind: "start", settings });
}

/** Starts again with settings that have changed, but asks first if that would discard models worth keeping. */
function restart(paced: boolean): void {
  if (race.isSaved || !(race.isStopped || race.rows >= LONG_RACE)) {
    start(paced);
    return;
  }
  // The sliders show their values even so.
  readRaceOptions();
  fill(byId("stake"), "Start over with this change? That discards the models.");
  question.hidden = false;
}

/** Before its first results the worker may be shuffling or sampling, and has nothing to keep, so it is ended outright. */
function stopRace(): void {
  if (stop.ariaDisabled === "true") return;
  if (!stale) {
    race.isStopped = true;
    order({ kind: "stop" });
    return;
  }
  worker?.terminate();
  if (worker) worker.onmessage = null;
  results.hidden = true;
  fill(effect);
  setRunning(false, "Stopped before the first row.");
}

/** How Newton fares, for beside its sliders: on a phone the ranking is off the screen. */
function effectOf(shown: Results): string {
  const newton = shown.learners.find(({ name }) => name === "Newton") as LearnerResult;
  return newton.status === "ok" ? `Newton scores ${score(shown, newton)}.` : `Newton has ${newton.status}.`;
}

function draw(): void {
  if (undrawn === undefined) return;
  results.hidden = false;
  view.show(undrawn);
  fill(effect, effectOf(undrawn));
  undrawn = undefined;
}

/** A setting in a message: its control's name, which sets the value that is advised, or else leads to the control. */
function linkTo(setting: Setting): HTMLElement {
  const link = element("button", { type: "button", class: "link" }, asControl(setting));
  link.addEventListener("click", () => {
    const control = byId<HTMLInputElement>(setting.option);
    control.closest("details")?.setAttribute("open", "");
    if (setting.value !== undefined || control.type === "checkbox") {
      applySetting(control, setting);
      hasChosenOrder ||= control === shuffle;
      restart(true);
    } else {
      // On a narrow screen the control is far from the message.
      fill(advice, error.textContent);
      control.after(advice);
    }
    control.focus({ preventScroll: true });
    control.scrollIntoView({ block: "center" });
  });
  return link;
}

function fail(phrase: Phrase, summary = "Stopped by an error."): void {
  draw();
  results.hidden = stale;
  if (stale) fill(effect);
  error.hidden = false;
  fill(error, ...phrase.map((part) => (typeof part === "string" ? part : linkTo(part))));
  error.scrollIntoView({ block: "nearest" });
  setRunning(false, summary);
}

function receive(news: News): void {
  switch (news.kind) {
    case "columns":
      if (source.value === "file") own?.form.offer(news.names, news.target);
      break;
    case "sorted":
      shuffle.checked = true;
      break;
    case "results":
      undrawn = news.results;
      stale = false;
      race = { ...race, rows: news.results.rows, isSaved: false };
      requestAnimationFrame(draw);
      progress.value = news.progress;
      downloads.show(news.results, news.offers);
      break;
    case "ended":
      draw();
      if (news.complete) progress.value = 1;
      setRunning(false, `${news.complete ? "Finished" : "Stopped after"} ${plural(news.rows, "row")}.`);
      break;
    case "failed":
      fail(news.phrase);
      break;
    case "no-target":
      fail(news.phrase, "Waiting for a target.");
      byId<HTMLSelectElement>("target").value = "";
      byId("target").focus();
      break;
    case "saved": {
      race.isSaved = true;
      const href = URL.createObjectURL(new Blob([news.text], { type: "application/json" }));
      element("a", { href, download: "model.json" }).click();
      URL.revokeObjectURL(href);
    }
  }
}

function open(file: File | undefined): void {
  if (file === undefined) return;
  own = { file, form: new FileForm(byId("file-settings")) };
  fill(byId("file-name"), file.name);
  const [size, unit] = file.size < 1e6 ? [file.size / 1e3, "kB"] : [file.size / 1e6, "MB"];
  fill(byId("file-size"), `${size.toFixed(1)} ${unit}`);
  byId("own").hidden = false;
  source.value = "file";
  // These speak of the rows, which are another matter in each file.
  maxClasses.value = "";
  hasChosenOrder = false;
  drift.checked = false;
  // Or choosing the same file again, once mended, would not count as a change.
  picker.value = "";
  restart(true);
}

// A slider acts while it moves. Any other control acts once it is set, and not at each letter typed.
form.addEventListener("input", ({ target }) => (target === lr || target === eps) && restart(false));
form.addEventListener("change", ({ target }) => {
  if (target === shuffle) hasChosenOrder = true;
  if (target === picker) open(picker.files?.[0]);
  // A setting's effect is easiest to see with no replay in between.
  else if (target !== lr && target !== eps) restart(target !== forgetting);
});
form.addEventListener("submit", (event) => event.preventDefault());
stop.addEventListener("click", stopRace);
discard.addEventListener("click", () => start(true));
keep.addEventListener("click", () => {
  question.hidden = true;
});
again.addEventListener("click", () => again.ariaDisabled === "false" && start(true));
download.addEventListener("click", () => order({ kind: "save", learner: learner.value }));

for (const type of ["dragover", "dragleave", "drop"] as const) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    form.classList.toggle("dragging", type === "dragover");
    if (type === "drop") open(event.dataTransfer?.files[0]);
  });
}

// On a narrow screen the race comes before the settings of its learners.
byId<HTMLDetailsElement>("learners").open = matchMedia("(width >= 64rem)").matches;
start(true);
