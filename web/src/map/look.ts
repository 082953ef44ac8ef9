// What stands out and what recedes, given the selection, the pointer and the overlay.

import type { Finding } from "../api.ts";
import { hueOf, mix, type Theme } from "../theme.ts";
import { type Chart, type Dot, type Link, locator, type Region } from "./chart.ts";

export interface Attention {
  theme: Theme;
  selected: string;
  /** Under the pointer, or holding the keyboard's focus. */
  hovered: string;
  /** Under the pointer in the legend. */
  region: Region | undefined;
  findings: Finding[];
  /** The files of the latest save. */
  saved: string[];
  allEdges: boolean;
}

export interface Stroke {
  from: Dot;
  to: Dot;
  colour: string;
  opacity: number;
  width: number;
}

export interface Look {
  theme: Theme;
  focus: Dot[];
  /** Absent when nothing recedes. */
  lit: Set<Dot> | undefined;
  /** Dots with a coloured ring. */
  rings: Map<Dot, string>;
  strokes: Stroke[];
  hasRibbons: boolean;
}

export function lookOf(chart: Chart, attention: Attention): Look {
  const { theme, region, allEdges } = attention;
  const locate = locator(chart);
  const focus = [...new Set([attention.hovered, attention.selected])].flatMap(
    (id) => chart.dots.get(id) ?? [],
  );
  const rings = new Map<Dot, string>();
  const saved = new Set(attention.saved);
  const savedDots = [...saved].flatMap((path) => locate({ id: path, path }) ?? []);
  for (const dot of savedDots) rings.set(dot, theme.fresh);
  for (const dot of chart.dots.values()) if (dot.node.warning_count > 0) rings.set(dot, theme.alarm);

  const marked = new Set<Dot>();
  const alarms: Stroke[] = [];
  for (const { nodes, edges, indirect } of attention.findings) {
    for (const dot of nodes.flatMap((spot) => locate(spot) ?? [])) {
      if (!indirect || !marked.has(dot)) rings.set(dot, indirect ? theme.caution : theme.alarm);
      marked.add(dot);
    }
    for (const [from, to] of edges.map((ends) => ends.map(locate))) {
      if (from && to && from !== to) alarms.push({ from, to, colour: theme.alarm, opacity: 0.85, width: 2 });
    }
  }

  const near = focus[0]?.links ?? (region && chart.links.filter((it) => it.from.region === region)) ?? [];
  const lit = new Set([...focus, ...(region?.dots ?? []), ...near.flatMap((link) => [link.from, link.to])]);
  if (lit.size === 0) for (const dot of [...marked, ...alarms.map((it) => it.to)]) lit.add(dot);

  const heaviest = chart.links.reduce((most, link) => Math.max(most, link.weight), 4);
  const stroke = ({ from, to, weight }: Link, opacity: number): Stroke => {
    return {
      from,
      to,
      colour: hueOf(theme, from.region.hue),
      opacity,
      width: 0.7 + 1.6 * Math.sqrt(weight / heaviest),
    };
  };
  const resting = allEdges ? chart.links : chart.keyLinks;
  const faintness = lit.size > 0 ? 0.1 : Math.max(0.14, Math.min(0.55, 4.4 / Math.sqrt(resting.length)));
  const strokes = [
    ...resting.map((link) => stroke(link, faintness)),
    ...near.map((link) => stroke(link, Math.max(0.3, Math.min(0.85, 4.5 / Math.sqrt(near.length))))),
    ...alarms,
  ];
  return {
    theme,
    focus,
    lit: lit.size > 0 ? lit : undefined,
    rings,
    strokes,
    hasRibbons: !allEdges && lit.size === 0,
  };
}

export function isLit(look: Look, dot: Dot): boolean {
  return look.lit?.has(dot) ?? true;
}

export function colourOf(look: Look, dot: Dot): string {
  const hue = hueOf(look.theme, dot.region.hue);
  const isPale = dot.isSpeck && !look.lit;
  return mix(hue, look.theme.ground, !isLit(look, dot) ? 0.26 : isPale ? 0.6 : 1);
}
