// The keyboard, and the dialog that explains it.

import { dialog, h } from "./dom.ts";
import type { Model } from "./model.ts";
import type { MapPanel } from "./panels/map.ts";
import { around, outside, VIEWS } from "./place.ts";

const HELP = {
  "/": "Search",
  "1 2 3 4": "Change the view",
  Tab: "Step through the nodes, the most central first",
  "Enter Space": "Select the node. Enter again opens it, as a double click does",
  Backspace: "Up one level",
  N: "The selection's neighbourhood",
  Esc: "Clear the selection",
  "← ↑ → ↓": "Move",
  "+ −": "Zoom",
  F: "Fit",
  T: "Light or dark",
  "?": "This list",
};

export function helpDialog(): HTMLDialogElement {
  const rows = Object.entries(HELP).flatMap(([keys, meaning]) => [
    h("dt", {}, ...keys.split(" ").map((key) => h("kbd", {}, key))),
    h("dd", {}, meaning),
  ]);
  return dialog("Keys", h("dl", { class: "facts" }, ...rows));
}

export function listenForKeys(
  model: Model,
  map: MapPanel,
  actions: Record<"search" | "theme" | "help", () => void>,
): void {
  const keys: Record<string, () => void> = {
    "/": actions.search,
    "?": actions.help,
    t: actions.theme,
    f: () => map.fit(),
    "+": () => map.stage?.zoom(1.5),
    "=": () => map.stage?.zoom(1.5),
    "-": () => map.stage?.zoom(1 / 1.5),
    arrowleft: () => map.stage?.pan(-0.15, 0),
    arrowright: () => map.stage?.pan(0.15, 0),
    arrowup: () => map.stage?.pan(0, -0.15),
    arrowdown: () => map.stage?.pan(0, 0.15),
    escape: () => model.go({ node: "" }),
    backspace: () => model.go(outside(model.place)),
    n: () => {
      const node = model.chart?.dots.get(model.place.node)?.node;
      if (node) model.go(around(node, model.place));
    },
  };
  for (const [index, view] of Object.keys(VIEWS).entries())
    keys[index + 1] = () => model.go({ view, around: "" });

  addEventListener("keydown", (event) => {
    const target = event.target as Element;
    const isTyping =
      target.matches("input:not([type=checkbox]), select") || document.querySelector("dialog[open]");
    const isScrolling = event.key.startsWith("Arrow") && target.closest("aside");
    const action = keys[event.key.toLowerCase()];
    if (!action || isTyping || isScrolling || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}
