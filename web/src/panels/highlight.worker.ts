// Source into lines of tokens. No HTML is made, so none has to be trusted.

import go from "highlight.js/lib/languages/go";
import java from "highlight.js/lib/languages/java";
import javascript from "highlight.js/lib/languages/javascript";
import python from "highlight.js/lib/languages/python";
import rust from "highlight.js/lib/languages/rust";
import typescript from "highlight.js/lib/languages/typescript";
import { createLowlight } from "lowlight";

export interface HighlightRequest {
  language: string;
  code: string;
}

export type Line = [style: string, text: string][];

const lowlight = createLowlight({ go, java, javascript, python, rust, typescript });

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

self.onmessage = ({ data: { language, code } }: MessageEvent<HighlightRequest>): void => {
  const isKnown = lowlight.registered(language);
  const tree: Tree = isKnown
    ? lowlight.highlight(language, code, { prefix: "" }).children
    : [{ type: "text", value: code }];
  postMessage(collect(tree, "", [[]]));
};
