/** The controls. All reading and learning is the worker's, so the page only ever draws. */

import type { Results } from "online-newton/report";
import { fill } from "../src/report/page/dom.js";
import { ResultsView } from "../src/report/page/view.js";
import { plural } from "../src/stream/problems.js";
import type { News, Order, Sample, Settings } from "./messages.js";

function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

const form = byId<HTMLFormElement>("settings");
const source = form.elements.namedItem("source") as RadioNodeList;
const [picker, skip, lr, eps] = ["file", "skip", "lr", "eps"].map(byId<HTMLInputElement>);
const [target, task, forgetting, learner] = ["target", "task", "forgetting", "learner"].map(byId<HTMLSelectElement>);
const [run, download] = ["run", "download"].map(byId<HTMLButtonElement>);
const [status, error, results] = ["status", "error", "results"].map(byId);
const progress = byId<HTMLProgressElement>("progress");
const view = new ResultsView(results);

let file: File | undefined;
let worker: Worker | undefined;
let running = false;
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
    target: own && target.options.length > 0 ? target.value : undefined,
    task: own && task.value ? (task.value as Results["task"]) : undefined,
    skipBadRows: skip.checked,
    lr: readSlider(lr),
    eps: readSlider(eps),
    forgetting: forgetting.value ? Number(forgetting.value) : undefined,
    paced: paced && !matchMedia("(prefers-reduced-motion: reduce)").matches,
  };
  byId("file-settings").hidden = own === undefined;
  error.hidden = true;
  download.disabled = true;
  progress.value = 0;
  setRunning(true, "Learning…");
  worker?.terminate();
  worker = new Worker("worker.js", { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<News>) => receive(data);
  worker.onerror = ({ message }) => fail(message ?? "The worker did not load. Is `npm run playground` still running?");
  order({ kind: "start", settings });
}

function draw(): void {
  if (undrawn === undefined) return;
  results.hidden = false;
  view.show(undrawn);
  undrawn = undefined;
}

function fail(message: string): void {
  draw();
  // Unless this race got as far as results, those on show are an earlier one's.
  results.hidden = download.disabled;
  error.hidden = false;
  const flags =
    / --[a-z]/.test(message) && "\nFlags belong to the command line, where `online-newton compare` runs this race.";
  fill(error, message, flags);
  error.scrollIntoView({ block: "nearest" });
  setRunning(false, "Stopped by an error.");
}

function receive(news: News): void {
  switch (news.kind) {
    case "columns":
      if (source.value !== "file") break;
      offer(target, news.names);
      target.value = news.target;
      break;
    case "results":
      undrawn = news.results;
      requestAnimationFrame(draw);
      progress.value = news.progress;
      offer(learner, news.saveable);
      download.disabled = learner.disabled;
      break;
    case "ended":
      draw();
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
  task.value = "";
  offer(target, []);
  // Or choosing the same file again, once mended, would not count as a change.
  picker.value = "";
  start(true);
}

form.addEventListener("input", ({ target: control }) => {
  if (control === picker) open(picker.files?.[0]);
  // A setting's effect is easiest to see with no replay in between.
  else if (control !== learner) start(control !== lr && control !== eps && control !== forgetting);
});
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
