/** The controls of the user's own file. */
import type { Setting } from "../src/core/phrase.js";
import type { TableOptions } from "../src/io/index.js";
import { element, fill } from "../src/report/page/dom.js";
import { type Control, READING } from "./controls.js";

/** A choice of several columns is a fieldset of boxes to tick. */
type Input = HTMLInputElement | HTMLSelectElement | HTMLFieldSetElement;

function boxesOf(input: Input): HTMLInputElement[] {
  return [...input.querySelectorAll("input")];
}

/** Sets any control of the page as a message advises. A list gains the value, and keeps what it had. */
export function applySetting(input: Input, { option, value }: Setting): void {
  const values = [value].flat().map(String);
  if (input instanceof HTMLFieldSetElement) {
    for (const box of boxesOf(input)) box.checked ||= values.includes(box.value);
  } else if (input.type === "checkbox") (input as HTMLInputElement).checked = true;
  else input.value = [...(option === "missing" && input.value ? [input.value] : []), ...values].join(", ");
}

function inputFor(id: string, control: Control): Input {
  switch (control.kind) {
    case "choice":
      return element("select", { id }, ...control.choices.map(([value, shown]) => new Option(shown, value)));
    case "column":
      return element("select", { id }, new Option(control.blank, ""));
    case "columns":
      return element("fieldset", { id, class: "columns", tabindex: "-1", "aria-label": control.label });
    case "tick":
      return element("input", { id, type: "checkbox" });
    case "count":
      return element("input", { id, type: "number", min: "0", placeholder: control.placeholder });
    default:
      return element("input", { id, type: "text", placeholder: control.placeholder, autocapitalize: "off" });
  }
}

function settingOf(input: Input, control: Control): unknown {
  if (control.kind === "tick") return (input as HTMLInputElement).checked ? control.value : undefined;
  if (input instanceof HTMLFieldSetElement) {
    const ticked = boxesOf(input).flatMap(({ checked, value }) => (checked ? value : []));
    return ticked.length > 0 ? ticked : undefined;
  }
  if (input.value === "") return undefined;
  if (control.kind === "list") return input.value.split(",").map((item) => item.trim());
  return control.kind === "count" ? Number(input.value) : input.value;
}

export class FileForm {
  private readonly inputs = new Map<string, Input>();
  private names: readonly string[] = [];

  /** Each file gets a new form, so that no setting of an earlier file can misread it. */
  constructor(root: HTMLElement) {
    const [main, more] = [element("div", { class: "fields" }), element("div", { class: "fields" })];
    for (const [option, control] of Object.entries(READING)) {
      const input = inputFor(option, control);
      this.inputs.set(option, input);
      const box = control.main ? main : more;
      if (control.kind === "tick") box.append(element("label", { class: "option" }, input, control.label));
      else if (control.kind === "columns") box.append(element("span", {}, control.label), input);
      else box.append(element("label", { for: option }, control.label), input);
    }
    fill(root, main, element("details", { class: "more-ways" }, element("summary", {}, "More ways to read it"), more));
  }

  read(): TableOptions {
    const entries = [...this.inputs].map(([option, input]) => [option, settingOf(input, READING[option])]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  /** Offers the file's columns, and keeps the choices that are still among them. */
  offer(names: readonly string[], target: string): void {
    // A list that has not changed is left alone, as it may be open.
    const changed = JSON.stringify(names) !== JSON.stringify(this.names);
    this.names = names;
    for (const [option, input] of this.inputs) {
      const control = READING[option];
      if (!changed || (control.kind !== "column" && control.kind !== "columns")) continue;
      const chosen = [settingOf(input, control)].flat();
      if (control.kind === "column") {
        fill(
          input,
          new Option(control.blank, ""),
          ...names.map((name) => new Option(name, name, false, chosen.includes(name))),
        );
        continue;
      }
      const boxes = names.map((value) =>
        element("input", { type: "checkbox", value, ...(chosen.includes(value) && { checked: "" }) }),
      );
      fill(input, ...boxes.map((box) => element("label", { class: "option" }, box, box.value)));
    }
    (this.inputs.get("target") as HTMLSelectElement).value = target;
  }
}
