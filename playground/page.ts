/** The controls. All reading and learning is the worker's, so the page only ever draws. */

import type { LearnerResult, Results } from "online-newton/report";
import type { TableOptions } from "online-newton/stream";
import { plural } from "../src/core/words.js";
import { fill } from "../src/report/page/dom.js";
import { ResultsView } from "../src/report/page/view.js";
import { figure, lossName, standing } from "../src/report/wording.js";
import type { News, Order, Sample, Settings } from "./messages.js";

const ABOUT_FLAGS =
  "The controls under Data stand for the common flags. The command online-newton compare takes them all.";

function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

const form = byId<HTMLFormElement>("settings");
const source = form.elements.namedItem("source") as RadioNodeList;
const [picker, lr, eps] = ["file", "lr", "eps"].map(byId<HTMLInputElement>);
const [target, drop, forgetting, learner] = ["target", "drop", "forgetting", "learner"].map(byId<HTMLSelectElement>);
const [run, download] = ["run", "download"].map(byId<HTMLButtonElement>);
const [status, error, effect, results] = ["status", "error", "effect", "results"].map(byId);
const progress = byId<HTMLProgressElement>("progress");
const view = new ResultsView(results);

let file: File | undefined;
let worker: Worker | undefined;
let running = false;
/** Whether the results on show are those of an earlier race. */
let stale = true;
/** Results that wait for the next frame. Newer ones replace them, so the page cannot fall behind. */
let undrawn: Results | undefined;

/** A slider's positions are …, 0.1, 0.2, 0.5, 1, 2, 5, 10, … */
function readSlider(slider: HTMLInputElement): number {
  const power = Math.floor(slider.valueAsNumber / 3);
  const value = Number(`${[1, 2, 5][slider.valueAsNumber - 3 * power]}e${power}`);
  slider.ariaValueText = value < 1e-3 ? value.toExponential() : String(value);
  fill(byId(`${slider.id}-value`), slider.ariaValueText);
  return value;
}

/** The file's controls are named after the options of `openTable`, and are blank for the default. */
function readFileSettings(): TableOptions {
  const data = new FormData(form);
  data.delete("source");
  const given = Object.fromEntries([...data].filter(([, value]) => value !== ""));
  return {
    ...given,
    skipRows: given.skipRows ? Number(given.skipRows) : undefined,
    drop: data.getAll("drop").map(String),
  };
}

/** Leaves a list alone if it already holds these names, as it may be open. */
function offer(select: HTMLSelectElement, names: readonly string[]): void {
  const { options, value } = select;
  select.disabled = names.length === 0;
  if (names.length === options.length && names.every((name, i) => options[i].value === name)) return;
  fill(select, ...names.map((name) => new Option(name, name, false, name === value)));
}

function order(message: Order): void {
  worker?.postMessage(message);
}

function setRunning(now: boolean, text: string): void {
  running = now;
  fill(run, now ? "Stop" : "Run again");
  fill(status, text);
}

/** Ends the race in progress, however busy it is, and starts one with the form's settings. */
function start(paced: boolean): void {
  const own = source.value === "file" ? file : undefined;
  const settings: Settings = {
    source: own ?? (source.value as Sample),
    reading: own ? readFileSettings() : {},
    newton: { lr: readSlider(lr), eps: readSlider(eps), forgetting: Number(forgetting.value) || undefined },
    paced: paced && !matchMedia("(prefers-reduced-motion: reduce)").matches,
  };
  byId("file-settings").hidden = own === undefined;
  error.hidden = true;
  download.disabled = true;
  progress.value = 0;
  stale = true;
  setRunning(true, "Learning…");
  worker?.terminate();
  worker = new Worker("worker.js", { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<News>) => receive(data);
  worker.onerror = ({ message }) => fail(message ?? "The worker did not load. Is `npm run playground` still running?");
  order({ kind: "start", settings });
}

/** How Newton fares, for beside its sliders: on a phone the ranking is off the screen. */
function effectOf(race: Results): string {
  const newton = race.learners.find(({ name }) => name === "Newton") as LearnerResult;
  if (newton.status !== "ok") return `Newton has ${newton.status}.`;
  const margin = standing(race, newton);
  return `Newton scores ${lossName(race)} ${figure(newton.loss)}${margin && `, ${margin} than the baseline`}.`;
}

function draw(): void {
  if (undrawn === undefined) return;
  results.hidden = false;
  view.show(undrawn);
  fill(effect, effectOf(undrawn));
  undrawn = undefined;
}

function fail(message: string): void {
  draw();
  results.hidden = stale;
  if (stale) fill(effect);
  error.hidden = false;
  const flags = byId<HTMLDetailsElement>("flags");
  const named = message.match(/ --[a-z-]+/g) ?? [];
  flags.open ||= named.some((flag) => flags.textContent.includes(flag));
  fill(error, message, named.length > 0 && `\n${ABOUT_FLAGS}`);
  error.scrollIntoView({ block: "nearest" });
  setRunning(false, "Stopped by an error.");
}

function receive(news: News): void {
  switch (news.kind) {
    case "columns":
      if (source.value !== "file") break;
      offer(target, news.names);
      offer(drop, news.names);
      target.value = news.target;
      break;
    case "results":
      undrawn = news.results;
      stale = false;
      requestAnimationFrame(draw);
      progress.value = news.progress;
      offer(learner, news.saveable);
      download.disabled = learner.disabled;
      break;
    case "ended":
      draw();
      if (news.complete) progress.value = 1;
      setRunning(false, `${news.complete ? "Finished" : "Stopped after"} ${plural(news.rows, "row")}.`);
      break;
    case "failed":
      fail(news.message);
      break;
    case "saved": {
      const href = URL.createObjectURL(new Blob([news.text], { type: "application/json" }));
      Object.assign(document.createElement("a"), { href, download: "model.json" }).click();
      URL.revokeObjectURL(href);
    }
  }
}

function open(chosen: File | undefined): void {
  if (chosen === undefined) return;
  file = chosen;
  fill(byId("file-name"), chosen.name);
  const [size, unit] = chosen.size < 1e6 ? [chosen.size / 1e3, "kB"] : [chosen.size / 1e6, "MB"];
  fill(byId("file-size"), `${size.toFixed(1)} ${unit}`);
  byId("own").hidden = false;
  source.value = "file";
  byId<HTMLSelectElement>("task").value = "";
  offer(target, []);
  offer(drop, []);
  // Or choosing the same file again, once mended, would not count as a change.
  picker.value = "";
  start(true);
}

form.addEventListener("input", ({ target: control }) => {
  if (control === picker) open(picker.files?.[0]);
  // A setting's effect is easiest to see with no replay in between.
  else if (control !== learner) start(control !== lr && control !== eps && control !== forgetting);
});
form.addEventListener("submit", (event) => event.preventDefault());
run.addEventListener("click", () => (running ? order({ kind: "stop" }) : start(true)));
download.addEventListener("click", () => order({ kind: "save", learner: learner.value }));

for (const type of ["dragover", "dragleave", "drop"] as const) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    form.classList.toggle("dragging", type === "dragover");
    if (type === "drop") open(event.dataTransfer?.files[0]);
  });
}

start(true);
