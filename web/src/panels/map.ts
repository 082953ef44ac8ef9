// The map with what lies over it: the way back up, the counts, the zoom, and messages.

import { button, type Child, counted, fill, h, select, toggle } from "../dom.ts";
import type { Chart, Region } from "../map/chart.ts";
import { exportPng, exportSvg } from "../map/export.ts";
import { lookOf } from "../map/look.ts";
import { Stage } from "../map/stage.ts";
import type { Model, News } from "../model.ts";
import { inside, lastOf } from "../place.ts";
import { currentTheme } from "../theme.ts";
import { breathe } from "../worker.ts";

/** How many nodes Tab steps through. Search reaches the rest. */
const MOST_STOPS = 300;
const DOUBLE_CLICK_MS = 400;

const NO_WEBGL =
  "This browser has no WebGL, which drawing the map needs. Turn on graphics acceleration, or use another browser. Search and the inspector work without it.";
const NO_SOURCES =
  "This repository has no source files that Aracne indexes. The map will appear when one is saved; “arac status” lists what was skipped.";

export class MapPanel {
  readonly element: HTMLElement;
  stage: Stage | undefined;
  private readonly surface = h("div", { class: "surface" });
  private readonly trail = h("nav", { class: "floating trail", "aria-label": "Location" });
  private readonly counts = h("div", { class: "floating counts", role: "status" });
  private readonly message = h("p", { class: "message", role: "alert" });
  private readonly stops = h("div", { class: "unseen", role: "group", "aria-label": "Nodes" });
  private readonly zoom: HTMLElement;
  private readonly model: Model;
  private readonly inspector: HTMLElement;
  private started: Promise<void> | undefined;
  private lacksWebGl = false;
  private hovered = "";
  private region: Region | undefined;

  constructor(model: Model, inspector: HTMLElement) {
    this.model = model;
    this.inspector = inspector;
    this.zoom = h(
      "div",
      { class: "floating zoom" },
      button("−", () => this.stage?.zoom(1 / 1.5), { class: "icon", "aria-label": "Zoom out" }),
      button("+", () => this.stage?.zoom(1.5), { class: "icon", "aria-label": "Zoom in" }),
      button("Fit", () => this.fit()),
    );
    const foot = h("div", { class: "foot" }, this.zoom, this.counts);
    this.element = h("main", {}, this.surface, this.trail, foot, this.message, inspector, this.stops);
  }

  get aspect(): number {
    const width = Math.max(this.surface.clientWidth - this.inspector.offsetWidth, 300);
    return width / Math.max(this.surface.clientHeight - 60, 1);
  }

  /** Compiling shaders blocks the page, so this waits until the daemon has been asked something. */
  private start(): void {
    try {
      this.stage = new Stage(this.surface, {
        hovered: (id) => this.hover(id),
        clicked: (id) => this.click(id),
        opened: (id) => this.open(id),
        covering: () => [this.trail, this.zoom, this.counts, this.inspector],
      });
    } catch (error) {
      console.warn(error);
      this.lacksWebGl = true;
    }
    this.showMessage();
  }

  hear(news: News): void {
    const { chart, place, isLoading } = this.model;
    this.started ??= breathe().then(() => this.start());
    if (news === "place" || news === "summary") this.showTrail();
    this.showMessage();
    if (!chart) return;
    if (news === "view" || news === "live") {
      this.region = undefined;
      if (news === "view") this.hovered = "";
      void breathe().then(() => this.showStops(chart));
    }
    if (news === "reveal") {
      const dot = chart.dots.get(place.node);
      if (dot) this.stage?.centre(dot, this.inspector.offsetWidth);
    } else if (!isLoading && news !== "trouble" && news !== "summary") {
      this.showCounts(chart);
      this.draw(news === "view");
    }
    if (news === "view") performance.mark("map drawn");
  }

  draw(isNewView = false): void {
    const [{ chart, place, overlay, saves }, theme] = [this.model, currentTheme()];
    if (!chart) return;
    const look = lookOf(chart, {
      theme,
      // A whole neighbourhood is about its centre, so that alone is no reason for the rest to recede.
      selected: place.node === place.around && place.depth !== "1" ? "" : place.node,
      hovered: this.hovered,
      region: this.region,
      findings: overlay?.findings ?? [],
      saved: saves[0]?.changed ?? [],
      allEdges: place.all_edges !== "",
    });
    this.stage?.show(chart, look, isNewView ? { inset: this.inspector.offsetWidth } : undefined);
  }

  fit(): void {
    this.stage?.fit(this.inspector.offsetWidth);
  }

  light(region: Region | undefined): void {
    this.region = region;
    this.draw();
  }

  save(format: "png" | "svg"): void {
    const name = `${this.model.rootName}-${this.model.place.view}`;
    if (this.stage) (format === "png" ? exportPng : exportSvg)(this.stage, name);
  }

  private hover(id: string): void {
    if (id === this.hovered) return;
    const node = this.model.chart?.dots.get(id)?.node;
    this.hovered = id;
    this.surface.title = [node?.id, node?.description].filter(Boolean).join("\n");
    this.surface.classList.toggle("pointing", id !== "");
    this.draw();
  }

  /** The inspector may open over the dot. It lets a second click through, and then the dot moves aside. */
  private click(id: string): void {
    this.inspector.classList.add("arriving");
    this.model.go({ node: id });
    setTimeout(() => {
      this.inspector.classList.remove("arriving");
      this.keepInSight(this.model.place.node);
    }, DOUBLE_CLICK_MS);
  }

  private keepInSight(id: string): void {
    const [dot, inset] = [this.model.chart?.dots.get(id), this.inspector.offsetWidth];
    if (dot && this.stage?.isInSight(dot, inset) === false) this.stage.centre(dot, inset);
  }

  private open(id: string): void {
    const node = this.model.chart?.dots.get(id)?.node;
    if (node) this.model.go(inside(node, this.model.place));
  }

  /** A canvas has nothing to focus, so each node has a button that nobody sees. */
  private showStops(chart: Chart): void {
    const stops = [...chart.dots].slice(0, MOST_STOPS).map(([id, dot]) =>
      button(`${dot.node.kind} ${id}`, () => this.model.go({ node: id }), {
        onblur: () => this.hover(""),
        onfocus: () => {
          this.hover(id);
          this.keepInSight(id);
        },
        onkeydown: (event: KeyboardEvent) => {
          if (event.key !== "Enter" || this.model.place.node !== id) return;
          event.preventDefault();
          this.open(id);
        },
      }),
    );
    fill(this.stops, ...stops);
  }

  private showTrail(): void {
    const { place, rootName, go } = this.model;
    const steps = place.path.split("/").filter(Boolean);
    const paths = ["", ...steps.map((_, index) => steps.slice(0, index + 1).join("/"))];
    const crumbs = paths.map((path) =>
      button(lastOf(path) || rootName, () => go({ path, around: "", node: "" }), { class: "crumb" }),
    );
    const directions = { both: "both ways", in: "its users", out: "what it uses" };
    const neighbourhood: Child[] = [
      h("span", { class: "crumb" }, `around ${place.around}`),
      h(
        "span",
        { class: "segments", role: "group", "aria-label": "Depth", title: "Depth" },
        ...["1", "2", "3", "4"].map((depth) => toggle(depth, depth === place.depth, () => go({ depth }))),
      ),
      select("Direction", place.direction, directions, (direction) => go({ direction })),
    ];
    fill(this.trail, ...crumbs, ...(place.around === "" ? [] : neighbourhood));
  }

  private showCounts({ reply, ribbons, keyLinks, links }: Chart): void {
    const nodes = reply.truncated
      ? `${reply.nodes.length.toLocaleString("en")} most central of ${counted(reply.total_match, "node")}`
      : counted(reply.nodes.length, "node");
    const isThinned =
      this.model.place.all_edges === "" && (ribbons.length > 0 || keyLinks.length < links.length);
    this.counts.textContent = `${nodes} · ${counted(reply.edges.length, "edge")}${isThinned ? ", the strongest drawn" : ""}`;
  }

  private showMessage(): void {
    const { trouble, summary, chart, isLoading } = this.model;
    const failure = trouble.connection || trouble.view || (this.lacksWebGl ? NO_WEBGL : "");
    let text = failure;
    if (text === "" && !summary) text = "Indexing…";
    else if (text === "" && summary?.node_count === 0) text = NO_SOURCES;
    else if (text === "" && !isLoading && chart?.dots.size === 0)
      text = "Nothing here. Go up a level, or loosen the filters.";
    if (this.message.textContent !== text) this.message.textContent = text;
    this.message.hidden = text === "";
    this.element.classList.toggle("failed", failure !== "");
    this.element.ariaBusy = `${isLoading && failure === ""}`;
  }
}
