/** The controls of the user's own file. */
import type { TableOptions } from "../src/io/index.js";
import { element, fill } from "../src/report/page/dom.js";
import { type Control, READING } from "./controls.js";

type Input = HTMLInputElement | HTMLSelectElement;

function inputFor(id: string, control: Control): Input {
  switch (control.kind) {
    case "choice":
      return element("select", { id }, ...control.choices.map(([value, shown]) => new Option(shown, value)));
    case "column":
      return element("select", { id }, new Option(control.blank, ""));
    case "columns":
      return element("select", { id, multiple: "" });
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
  if (input.value === "") return undefined;
  if (control.kind === "columns") return [...(input as HTMLSelectElement).selectedOptions].map(({ value }) => value);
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
      const options = names.map((name) => new Option(name, name, false, chosen.includes(name)));
      fill(input, control.kind === "column" && new Option(control.blank, ""), ...options);
    }
    (this.inputs.get("target") as Input).value = target;
  }
}
