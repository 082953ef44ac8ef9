// Building elements. Strings only ever become text nodes, so a name that holds HTML stays text.

export type Child = Node | string | false | undefined;

type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => unknown)>;

/** An attribute named `on…` is a listener, and one that is `false` or undefined is left out. */
export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (value !== false && value !== undefined)
      element.setAttribute(name, value === true ? "" : `${value}`);
  }
  element.append(...present(children));
  return element;
}

const FOCUSABLE = "button, input, select, summary";

/** Replaces an element's children. Keyboard focus stays on the control at the same position. */
export function fill(element: Element, ...children: Child[]): void {
  const controls = (): HTMLElement[] => [...element.querySelectorAll<HTMLElement>(FOCUSABLE)];
  const focused = controls().indexOf(document.activeElement as HTMLElement);
  element.replaceChildren(...present(children));
  if (focused >= 0) controls()[focused]?.focus({ preventScroll: true });
}

function present(children: Child[]): (Node | string)[] {
  return children.filter((child) => child !== false && child !== undefined);
}

export function button(label: Child, onclick: () => unknown, attributes: Attributes = {}): HTMLButtonElement {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** A button that is either on or off. */
export function toggle(
  label: Child,
  isOn: boolean,
  onclick: () => unknown,
  attributes: Attributes = {},
): HTMLElement {
  return button(label, onclick, { "aria-pressed": `${isOn}`, ...attributes });
}

export function checkbox(
  label: string,
  checked: boolean,
  change: (checked: boolean) => unknown,
): HTMLElement {
  const input = h("input", { type: "checkbox", checked, onchange: (): unknown => change(input.checked) });
  return h("label", { class: "check" }, input, label);
}

export function input(
  name: string,
  value: string,
  change: (value: string) => unknown,
  attributes: Attributes = {},
): HTMLInputElement {
  const onchange = (): unknown => change(element.value.trim());
  const element = h("input", { "aria-label": name, value, spellcheck: "false", onchange, ...attributes });
  return element;
}

/** `options` maps each value to its label. */
export function select(
  name: string,
  value: string,
  options: Record<string, string>,
  change: (value: string) => unknown,
): HTMLSelectElement {
  const items = Object.entries(options).map(([it, label]) =>
    h("option", { value: it, selected: it === value }, label),
  );
  const element = h(
    "select",
    { "aria-label": name, onchange: (): unknown => change(element.value) },
    ...items,
  );
  return element;
}

export function field(label: string, control: HTMLElement): HTMLElement {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

/** A row of a list, which leads somewhere. */
export function row(
  title: string,
  detail: string,
  onclick: () => unknown,
  attributes: Attributes = {},
): HTMLElement {
  const parts = [
    h("span", { class: "title" }, title),
    detail !== "" && h("span", { class: "detail" }, detail),
  ];
  return h("button", { type: "button", class: "row", onclick, ...attributes }, ...parts);
}

export function dialog(title: string, ...content: Child[]): HTMLDialogElement {
  const close = button("×", () => element.close(), { class: "icon", "aria-label": "Close" });
  const element = h(
    "dialog",
    { "aria-label": title },
    h("header", {}, h("h2", {}, title), close),
    ...content,
  );
  return element;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** `list` with `item` added if it was missing, and removed if it was there. */
export function toggled(list: string[], item: string): string[] {
  return list.includes(item) ? list.filter((it) => it !== item) : [...list, item];
}
