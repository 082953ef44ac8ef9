// The selected node: what it is, what it is tied to, and its source.

import { type Details, details, type MapEdge, type MapNode, messageOf, newestOnly } from "../api.ts";
import { button, type Child, counted, fill, h, row, toggle } from "../dom.ts";
import type { Model } from "../model.ts";
import { around, holdsFiles, inside } from "../place.ts";
import { codeOf } from "./code.ts";

const MOST_LISTED = 200;

export class Inspector {
  readonly element = h("aside", { class: "inspector", "aria-label": "Selection", hidden: true });
  private readonly newest = newestOnly();
  private readonly model: Model;
  private shown = "";

  constructor(model: Model) {
    this.model = model;
  }

  async show(mayHaveChanged: boolean): Promise<void> {
    const { node, tab, tests } = this.model.place;
    const isSame = this.shown === `${tab} ${node}`;
    if (isSame && !mayHaveChanged) return;
    this.shown = `${tab} ${node}`;
    this.element.hidden = node === "";
    this.element.classList.toggle("wide", tab === "code");
    const content =
      node === "" ? Promise.resolve([]) : details(node, { tests }).then((it) => this.content(it));
    const failed = (error: unknown): Child[] => [
      this.heading(node, ""),
      h("p", { class: "note" }, messageOf(error)),
    ];
    const scrolled = isSame ? (this.element.querySelector(".body")?.scrollTop ?? 0) : 0;
    fill(this.element, ...(await this.newest<Child[]>(content.catch(failed))));
    if (scrolled > 0) this.element.querySelector(".body")?.scrollTo(0, scrolled);
  }

  private heading(name: string, kind: string): HTMLElement {
    const close = button("×", () => this.model.go({ node: "" }), { class: "icon", "aria-label": "Close" });
    return h("header", {}, h("h2", {}, name), kind !== "" && h("span", { class: "kind" }, kind), close);
  }

  private async content(found: Details): Promise<Child[]> {
    const [{ node }, { place, go }] = [found, this.model];
    const tabs = Object.entries({ inspector: "Inspector", code: "Code" }).map(([tab, label]) =>
      toggle(label, tab === place.tab, () => go({ tab })),
    );
    const actions = [
      h("span", { class: "segments" }, ...tabs),
      (holdsFiles(node) || node.kind === "file") && button("Open", () => go(inside(node, this.model.place))),
      button("Neighbourhood", () => go(around(node, this.model.place))),
    ];
    const body = place.tab === "code" ? [await codeOf(found)] : this.facts(found);
    return [
      this.heading(node.name, node.kind),
      h("div", { class: "actions" }, ...actions),
      h("div", { class: "body", tabindex: 0 }, ...body),
    ];
  }

  private facts({ node, warnings, incoming, outgoing, truncated }: Details): Child[] {
    const lines = node.starts_at > 0 ? `:${node.starts_at}-${node.ends_at}` : "";
    const facts = {
      ID: node.id,
      Language: node.language,
      Location: node.path + lines,
      Files: node.files?.toString(),
      ...properties(node),
      Degree: `${node.in_degree} in, ${node.out_degree} out`,
      Warnings: `${node.warning_count}`,
    };
    const given = Object.entries(facts).filter(([, value]) => value);
    const folded = this.model.chart?.dots.get(node.id)?.node.includes ?? [];
    const list = (title: string, rows: HTMLElement[], count = rows.length): Child =>
      rows.length > 0 &&
      h(
        "details",
        { open: true },
        h("summary", {}, title, h("span", {}, `${count}${truncated && count >= 1000 ? "+" : ""}`)),
        ...rows,
      );
    const edges = (title: string, all: MapEdge[], end: "source" | "target"): Child =>
      list(
        title,
        all.slice(0, MOST_LISTED).map((edge) => this.edgeRow(edge, edge[end])),
        all.length,
      );
    return [
      node.description !== "" && h("p", { class: "description" }, node.description),
      ...warnings
        .slice(0, MOST_LISTED)
        .map((it) =>
          h("p", { class: "warning" }, h("b", {}, `${it.Path}:${it.Lines.join(", ")}`), it.Message),
        ),
      h(
        "dl",
        { class: "facts" },
        ...given.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
      ),
      list(
        "Folded into it",
        folded.slice(0, MOST_LISTED).map((id) => row(id, "", () => this.model.reveal(id))),
        folded.length,
      ),
      edges("Outgoing", outgoing, "target"),
      edges("Incoming", incoming, "source"),
    ];
  }

  private edgeRow({ type, weight, possible }: MapEdge, other: string): HTMLElement {
    const detail =
      type === "depends_on"
        ? counted(weight, "use")
        : `${possible ? "possibly " : ""}${type.replaceAll("_", " ")}`;
    const show = (): unknown =>
      other === "./" ? this.model.go({ path: "", around: "", node: "" }) : this.model.reveal(other);
    return row(other, detail, show, { class: "row edge", title: other });
  }
}

function properties({ properties: it }: MapNode): Record<string, string | undefined> {
  const input = it.input?.map(({ name, type }) => [name, type].filter(Boolean).join(": ")).join(", ");
  return {
    Input: input,
    Output: it.output,
    Type: it.type,
    Underlying: it.underlying,
    "Method of": it.method_from,
  };
}
