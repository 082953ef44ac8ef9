// Reading the map back. Its SVG export holds what the screen shows, in the screen's coordinates.

import { readFile } from "node:fs/promises";
import { expect, type Locator, type Page } from "@playwright/test";
import type { Box, Circle } from "../src/map/geometry.ts";

export interface Picture {
  dots: Record<string, Circle & { fill: string }>;
  labels: (Box & { text: string })[];
  /** The colours of the rings around dots. */
  rings: string[];
  edges: number;
}

export function press(within: Page | Locator, name: string): Promise<void> {
  return within.getByRole("button", { name, exact: true }).click();
}

export async function exported(page: Page, format: "SVG" | "PNG"): Promise<Buffer> {
  await expect(page.locator("main")).toHaveAttribute("aria-busy", "false");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, `Export ${format}`)]);
  return readFile(await download.path());
}

/** The browser measures the labels, and not the code that placed them. */
export async function picture(page: Page): Promise<Picture> {
  return page.evaluate((text) => {
    const svg = document.body.appendChild(
      new DOMParser().parseFromString(text, "image/svg+xml").documentElement,
    );
    const dots = [...svg.querySelectorAll<SVGCircleElement>("circle:has(title)")].map((it) => {
      const [x, y, r] = [it.cx, it.cy, it.r].map((length) => length.baseVal.value);
      return [it.textContent, { x, y, r, fill: it.getAttribute("fill") }];
    });
    const labels = [...svg.querySelectorAll("text")].map((it) => {
      const { x, y, width, height } = it.getBBox();
      // A line's box includes its leading, where there is no ink.
      return { text: it.textContent, left: x, right: x + width, top: y + 1.5, bottom: y + height - 1.5 };
    });
    const rings = [...svg.querySelectorAll('circle[stroke-width="2"]')].map(
      (it) => it.getAttribute("stroke") ?? "",
    );
    const edges = svg.querySelectorAll("path[stroke]").length;
    svg.remove();
    return { dots: Object.fromEntries(dots), labels, rings, edges };
  }, (await exported(page, "SVG")).toString());
}

export async function clickDot(page: Page, id: string, clickCount = 1): Promise<void> {
  const { x = 0, y = 0 } = (await picture(page)).dots[id] ?? {};
  const corner = await page.locator("main").boundingBox();
  await page.mouse.click(x + (corner?.x ?? 0), y + (corner?.y ?? 0), { clickCount });
}

/** Waits until the map has exactly these nodes. */
export async function shows(page: Page, ids: string[]): Promise<void> {
  const stops = page.getByRole("group", { name: "Nodes" }).getByRole("button");
  await expect
    .poll(async () => (await stops.allTextContents()).map((it) => it.replace(/^\S+ /, "")).sort())
    .toEqual(ids.toSorted());
}
