// A node's source, highlighted, with its warnings at their lines.

import type { Details } from "../api.ts";
import { counted, h } from "../dom.ts";
import { caller } from "../worker.ts";
import type { HighlightRequest, Line } from "./highlight.worker.ts";

const MOST_LINES = 5000;
/** Lines that the browser lays out together, and only once they are scrolled to. */
const BLOCK = 100;

let highlight: ((request: HighlightRequest) => Promise<Line[]>) | undefined;

export async function codeOf({ node, code, warnings }: Details): Promise<HTMLElement> {
  if (code === "") return h("p", { class: "note" }, `This ${node.kind} has no source of its own.`);
  highlight ??= caller(new Worker(new URL("./highlight.worker.ts", import.meta.url), { type: "module" }));
  const all = code.replace(/\r?\n$/, "").split(/\r?\n/);
  const lines = await highlight({ language: node.language, code: all.slice(0, MOST_LINES).join("\n") });
  const own = warnings.filter((warning) => warning.Path === node.path);
  const messages = new Map(own.flatMap((warning) => warning.Lines.map((line) => [line, warning.Message])));
  const rows = lines.map((tokens, index) => {
    const number = node.starts_at + index;
    const parts = tokens.map(([style, text]) => (style === "" ? text : h("span", { class: style }, text)));
    return h("div", { "data-line": number, title: messages.get(number) }, ...parts);
  });
  const blocks = Array.from({ length: Math.ceil(rows.length / BLOCK) }, (_, index) =>
    h("div", { class: "block" }, ...rows.slice(index * BLOCK, (index + 1) * BLOCK)),
  );
  const rest = all.length - lines.length;
  return h(
    "div",
    { class: "code" },
    ...blocks,
    rest > 0 && h("p", { class: "note" }, `${counted(rest, "more line")}`),
  );
}
