// The map as a file: what is on the screen, without the controls.

import { h } from "../dom.ts";
import { paint, toSvg } from "./shapes.ts";
import type { Stage } from "./stage.ts";

const PNG_DENSITY = 2;

export function exportSvg(stage: Stage, name: string): void {
  download(new Blob([toSvg(stage.screen, stage.shapes())], { type: "image/svg+xml" }), `${name}.svg`);
}

export function exportPng(stage: Stage, name: string): void {
  const canvas = h("canvas");
  paint(canvas, stage.screen, PNG_DENSITY, stage.shapes());
  canvas.toBlob((image) => image && download(image, `${name}.png`));
}

function download(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
