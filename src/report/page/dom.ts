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

/** A box for what may be wider than a phone. It says so when it is, and the keyboard can scroll it too. */
export function scroller(label: string): HTMLElement {
  const box = element("div", { class: "scroller", tabindex: "0", role: "group", "aria-label": label });
  const mark = (): void => {
    const beyond = box.scrollWidth - box.clientWidth;
    box.classList.toggle("scrolls", beyond > 1);
    box.classList.toggle("more", beyond - box.scrollLeft > 1);
  };
  // The sign changes the box's height, which must not happen while sizes are being reported.
  const sizes = new ResizeObserver(() => requestAnimationFrame(mark));
  new MutationObserver(() => {
    sizes.disconnect();
    for (const node of [box, ...box.children]) sizes.observe(node);
  }).observe(box, { childList: true });
  box.addEventListener("scroll", mark);
  return box;
}

export function code(text: string): HTMLElement {
  return element("code", {}, text);
}

/** A row of cards under a heading. */
export function band(title: string, aside: Child, ...cards: HTMLElement[]): HTMLElement {
  const head = element("div", { class: "band-head" }, element("h2", {}, title), aside);
  return element("section", { class: "band" }, head, element("div", { class: "cards" }, ...cards));
}

/** A card with a heading and a line that says how to read it. */
export class Card {
  readonly root: HTMLElement;
  readonly title = element("h3");
  readonly hint = element("p", { class: "hint" });

  constructor(title: string, ...body: Child[]) {
    fill(this.title, title);
    this.root = element("section", { class: "card" }, this.title, this.hint, ...body);
  }
}
