// Source into lines of tokens. No HTML is made, so none has to be trusted.

import scala from "highlight.js/lib/languages/scala";
import { common, createLowlight } from "lowlight";

export interface HighlightRequest {
  language: string;
  code: string;
}

export type Line = [style: string, text: string][];

const lowlight = createLowlight({ ...common, scala });

/** A component's file is markup around a script, and a declaration in it is script alone. */
function grammarOf({ language, code }: HighlightRequest): string {
  if (language !== "vue" && language !== "svelte") return language;
  return code.trimStart().startsWith("<") ? "xml" : "typescript";
}

type Tree = ReturnType<typeof lowlight.highlight>["children"];

function collect(tree: Tree, style: string, lines: Line[]): Line[] {
  for (const node of tree) {
    if (node.type === "element")
      collect(node.children, `${node.properties.className}`.split(",")[0] ?? "", lines);
    if (node.type !== "text") continue;
    for (const [index, text] of node.value.split("\n").entries()) {
      if (index > 0) lines.push([]);
      lines.at(-1)?.push([style, text]);
    }
  }
  return lines;
}

self.onmessage = ({ data }: MessageEvent<HighlightRequest>): void => {
  const [language, code] = [grammarOf(data), data.code];
  const isKnown = lowlight.registered(language);
  const tree: Tree = isKnown
    ? lowlight.highlight(language, code, { prefix: "" }).children
    : [{ type: "text", value: code }];
  postMessage(collect(tree, "", [[]]));
};
