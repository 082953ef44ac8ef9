// The bar at the top: the views, the search, and what opens dialogs.

import { button, fill, h, toggle } from "../dom.ts";
import icon from "../icon.svg";
import type { Model } from "../model.ts";
import { VIEWS } from "../place.ts";
import { Search } from "./search.ts";

interface Actions extends Record<"rules" | "settings" | "theme" | "help", () => void> {
  save(format: "png" | "svg"): void;
}

export class Bar {
  readonly element: HTMLElement;
  readonly search: Search;
  private readonly name = h("h1", {}, "Aracne");
  private readonly views = h("nav", { class: "segments", "aria-label": "Views" });
  private readonly model: Model;

  constructor(model: Model, actions: Actions) {
    this.model = model;
    this.search = new Search(model);
    const tools = [
      button("Rules", actions.rules),
      button("Settings", actions.settings),
      button("PNG", () => actions.save("png"), { "aria-label": "Export PNG", title: "Export as PNG" }),
      button("SVG", () => actions.save("svg"), { "aria-label": "Export SVG", title: "Export as SVG" }),
      button(h("span", { class: "half-moon" }), actions.theme, {
        class: "icon",
        "aria-label": "Light or dark",
        title: "Light or dark (T)",
      }),
      button("?", actions.help, { class: "icon", "aria-label": "Keys", title: "Keys (?)" }),
    ];
    const brand = h("div", { class: "brand" }, h("img", { src: icon, alt: "" }), this.name);
    this.element = h(
      "header",
      { class: "bar" },
      brand,
      this.views,
      this.search.element,
      h("div", { class: "tools" }, ...tools),
    );
  }

  show(): void {
    const { place, rootName, go } = this.model;
    const views = Object.entries(VIEWS);
    fill(
      this.views,
      ...views.map(([view, label]) => toggle(label, view === place.view, () => go({ view, around: "" }))),
    );
    if (rootName === "") return;
    this.name.textContent = rootName;
    const where = place.around || place.path || views.find(([view]) => view === place.view)?.[1];
    document.title = `${where} · ${rootName} · Aracne`;
  }
}
