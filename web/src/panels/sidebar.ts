// The left column: overlays with their findings, recent saves, the legend and the filters.

import {
  button,
  type Child,
  checkbox,
  counted,
  field,
  fill,
  h,
  input,
  row,
  select,
  toggle,
  toggled,
} from "../dom.ts";
import type { Region } from "../map/chart.ts";
import type { Model, Save } from "../model.ts";
import { OVERLAYS, overviewOf } from "../place.ts";
import { currentTheme, hueOf } from "../theme.ts";

const MOST_LISTED = 100;

export class Sidebar {
  private readonly findings = h("section", { "aria-label": "Overlays" });
  private readonly saves = h("section", { "aria-label": "Recent changes", "aria-live": "polite" });
  private readonly legend = h("section", { "aria-label": "Legend" });
  private readonly filters = h("section", { "aria-label": "Filters" });
  readonly element = h("aside", { class: "sidebar" }, this.findings, this.saves, this.legend, this.filters);
  private readonly model: Model;
  private readonly light: (region: Region | undefined) => void;
  private filtersShown = "";

  constructor(model: Model, light: (region: Region | undefined) => void) {
    this.model = model;
    this.light = light;
  }

  showFindings(): void {
    const { place, overlay, summary, saves, go, reveal } = this.model;
    const chips = Object.entries(OVERLAYS).map(([name, label]) => {
      const isOn = name === place.overlay;
      const chip = toggle(label, isOn, () => go({ overlay: isOn ? "" : name, node: "" }));
      const count = name === "warnings" ? summary?.warning_count : 0;
      if (count) chip.append(" ", h("span", { class: "badge" }, `${count}`));
      return chip;
    });
    const findings = overlay?.findings ?? [];
    const rows = findings
      .slice(0, MOST_LISTED)
      .map(({ title, detail, nodes, edges }) =>
        row(title, detail, () => reveal((edges[0]?.[0] ?? nodes[0])?.id ?? ""), { title: detail }),
      );
    const more = findings.length - rows.length;
    fill(
      this.findings,
      h("h2", {}, "Overlays"),
      h("div", { class: "chips" }, ...chips),
      place.overlay !== "" && h("p", { class: "note" }, overlay?.note ?? "Looking…"),
      h(
        "div",
        { class: "findings" },
        ...rows,
        more > 0 && h("p", { class: "note" }, `${overlay?.truncated ? "Over " : ""}${more} more`),
      ),
    );
    fill(
      this.saves,
      saves.length > 0 && h("h2", {}, "Recent changes"),
      ...saves.map((save) => this.saveRow(save)),
    );
  }

  private saveRow({ changed, removed, time, warnings }: Save): HTMLElement {
    const others = changed.length + removed.length - 1;
    const detail = [
      time.toLocaleTimeString([], { hour12: false }),
      changed.length === 0 && "removed",
      others > 0 && `and ${counted(others, "other file")}`,
      warnings !== 0 && `${counted(Math.abs(warnings), "warning")} ${warnings > 0 ? "raised" : "cleared"}`,
    ];
    const show = (): unknown =>
      warnings > 0
        ? this.model.go({ overlay: "warnings", node: "" })
        : changed[0] && this.model.reveal(changed[0]);
    return row(changed[0] ?? removed[0] ?? "", detail.filter(Boolean).join(" · "), show, {
      "data-broke": warnings > 0,
    });
  }

  showLegend(): void {
    const [{ chart, go }, theme] = [this.model, currentTheme()];
    const regions = (chart?.regions ?? []).map((region) => {
      const swatch = h("i", { class: "dot" });
      swatch.style.color = hueOf(theme, region.hue);
      const [light, unlight] = [(): void => this.light(region), (): void => this.light(undefined)];
      const entry = button(swatch, () => region.path !== undefined && go(overviewOf(region.path)), {
        class: "entry",
        title: region.path,
        onmouseenter: light,
        onmouseleave: unlight,
      });
      entry.append(
        h("span", { class: "title" }, region.name),
        h("span", { class: "detail" }, `${region.dots.length}`),
      );
      return entry;
    });
    const key = Object.entries({
      "dot folder": "folder",
      dot: "file, function",
      "dot type": "type",
      "ring alarm": "warning",
      "ring fresh": "just saved",
    });
    fill(
      this.legend,
      h("h2", {}, "Legend"),
      ...regions,
      h(
        "p",
        { class: "key" },
        ...key.map(([style, meaning]) => h("span", {}, h("i", { class: style }), meaning)),
      ),
      h(
        "p",
        { class: "note" },
        "Larger is more central. Arrows point at what is used. Double-click a node to open it.",
      ),
    );
  }

  showFilters(): void {
    const { place, summary, go } = this.model;
    // Redrawing them for every save would wipe what is being typed.
    const shown = JSON.stringify([
      place,
      summary?.languages,
      Object.keys(summary?.kinds ?? {}),
      Object.keys(summary?.edge_types ?? {}),
    ]);
    if (!summary || shown === this.filtersShown) return;
    this.filtersShown = shown;
    const flag = (label: string, key: "tests" | "all_edges" | "strict_edges"): HTMLElement =>
      checkbox(label, place[key] !== "", (isOn) => go({ [key]: isOn ? "true" : "" }));
    const chips = (title: string, key: "kind" | "edge_kind", counts: object): Child[] => {
      const chosen = place[key].split(",").filter(Boolean);
      const all = Object.keys(counts).map((it) =>
        toggle(it, chosen.includes(it), () => go({ [key]: toggled(chosen, it).join() })),
      );
      return [h("h3", {}, title), h("div", { class: "chips", role: "group", "aria-label": title }, ...all)];
    };
    const languages = Object.fromEntries([["", "All"], ...summary.languages.map((it) => [it, it])]);
    const isCustom = place.view === "custom";
    this.filters.classList.toggle("first", isCustom);
    fill(
      this.filters,
      h("h2", {}, "Filters"),
      field(
        "Language",
        select("Language", place.language, languages, (language) => go({ language })),
      ),
      place.view !== "overview" &&
        field(
          "Path",
          input("Path", place.path, (path) => go({ path }), { placeholder: "any" }),
        ),
      place.view !== "overview" &&
        field(
          "Limit",
          input("Limit", place.limit, (limit) => go({ limit }), {
            type: "number",
            min: 1,
            max: 3000,
            placeholder: place.around ? 500 : 300,
          }),
        ),
      flag("Tests", "tests"),
      flag("Draw every edge", "all_edges"),
      ...(isCustom
        ? [
            flag("Strict edges", "strict_edges"),
            ...chips("Kinds", "kind", summary.kinds),
            ...chips("Edge kinds", "edge_kind", summary.edge_types),
          ]
        : []),
    );
  }
}
