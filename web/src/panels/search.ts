// Search over names, paths and descriptions.

import { get, type MapNode, messageOf, newestOnly } from "../api.ts";
import { fill, h, row } from "../dom.ts";
import type { Model } from "../model.ts";

export class Search {
  readonly element: HTMLElement;
  private readonly list = h("div", {
    id: "hits",
    class: "hits",
    role: "listbox",
    "aria-label": "Hits",
    hidden: true,
  });
  private readonly input = h("input", {
    type: "search",
    role: "combobox",
    placeholder: "Search names, paths, descriptions",
    "aria-label": "Search",
    "aria-controls": "hits",
    spellcheck: "false",
    oninput: () => this.find(),
    onfocus: () => this.find(),
    onblur: () => this.showList(false),
    onkeydown: (event: KeyboardEvent) => this.press(event),
  });
  private readonly newest = newestOnly();
  private readonly model: Model;
  private hits: Promise<MapNode[]> = Promise.resolve([]);
  private active = 0;

  constructor(model: Model) {
    this.model = model;
    this.element = h("div", { class: "search" }, this.input, h("kbd", {}, "/"), this.list);
    // A click on a hit must not first take the focus from the box, which would hide the hit.
    this.list.addEventListener("mousedown", (event) => event.preventDefault());
  }

  focus(): void {
    this.input.focus();
    this.input.select();
  }

  private async find(): Promise<void> {
    const [q, { language, tests }] = [this.input.value.trim(), this.model.place];
    let note = "Nothing matches.";
    const asked =
      q === "" ? Promise.resolve([]) : get<MapNode[]>("search", { q, language, tests, limit: "20" });
    this.active = 0;
    this.hits = asked.catch((error) => {
      note = messageOf(error);
      return [];
    });
    const rows = (await this.newest(this.hits)).map((node, index) => {
      const detail = [node.kind, node.path, node.description].filter(Boolean).join(" · ");
      return row(node.name, detail, () => this.choose(node), {
        id: `hit-${index}`,
        role: "option",
        tabindex: -1,
      });
    });
    fill(this.list, ...rows, rows.length === 0 && h("p", { class: "note" }, note));
    this.showList(q !== "" && document.activeElement === this.input);
    this.step(0);
  }

  private async press(event: KeyboardEvent): Promise<void> {
    if (event.key === "Escape") this.input.blur();
    else if (event.key === "Enter") this.choose((await this.hits)[this.active]);
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      this.step(event.key === "ArrowDown" ? 1 : -1);
    }
  }

  private step(by: number): void {
    const rows = [...this.list.querySelectorAll("button")];
    this.active = (this.active + by + rows.length) % rows.length || 0;
    for (const [index, it] of rows.entries()) it.ariaSelected = `${index === this.active}`;
    rows[this.active]?.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", rows[this.active]?.id ?? "");
  }

  private showList(isShown: boolean): void {
    this.list.hidden = !isShown;
    this.input.ariaExpanded = `${isShown}`;
  }

  private choose(node: MapNode | undefined): void {
    if (!node) return;
    this.input.blur();
    void this.model.reveal(node.id);
  }
}
