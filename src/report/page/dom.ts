export type Child = Node | string | false | undefined;

/** Makes an element. Strings become text nodes and nothing is parsed as HTML, so users' text stays text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    // A Content Security Policy may forbid the attribute, but not the property.
    if (name === "style") node.style.cssText = value;
    else node.setAttribute(name, value);
  }
  fill(node, ...children);
  return node;
}

export function fill(node: Element, ...children: Child[]): void {
  node.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

/** A table whose first column names its rows. */
export function table(head: readonly Child[], rows: readonly (readonly Child[])[]): HTMLTableElement {
  const line = ([name, ...cells]: readonly Child[]): HTMLElement =>
    element("tr", {}, element("th", { scope: "row" }, name), ...cells.map((cell) => element("td", {}, cell)));
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...head.map((name) => element("th", { scope: "col" }, name)))),
    element("tbody", {}, ...rows.map(line)),
  );
}

/** A box for what may be wider than a phone, which the keyboard can scroll too. */
export function scroller(label: string): HTMLElement {
  return element("div", { class: "scroller", tabindex: "0", role: "group", "aria-label": label });
}

/** A card with a heading and a line that says how to read it. */
export class Card {
  readonly root: HTMLElement;
  readonly hint = element("p", { class: "hint" });

  constructor(title: string, ...body: Child[]) {
    this.root = element("section", { class: "card" }, element("h3", {}, title), this.hint, ...body);
  }
}
