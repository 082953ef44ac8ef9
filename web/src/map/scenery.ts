// The shapes under the dots (regions, ribbons) and over them (marks, labels), for one position of the camera.

import { holdsFiles, isType } from "../place.ts";
import { hueOf, mix } from "../theme.ts";
import type { Chart, Dot } from "./chart.ts";
import { type Box, between, type Circle, control, towards } from "./geometry.ts";
import { Labels } from "./labels.ts";

import { colourOf, isLit, type Look } from "./look.ts";
import { arrow, type Shape } from "./shapes.ts";

export interface Lens {
  screen: [number, number];
  /** Where the page's own controls lie over the map. */
  covered: Box[];
  region(region: Circle): Circle;
  /** A dot grows more slowly than the map around it, which makes room for more labels. */
  dot(dot: Dot): Circle;
}

export const EDGE_BEND = 0.14;
const MOST_LABELS_TRIED = 160;
/** A speck that has been zoomed past this radius is a dot like any other. */
const SPECK_PIXELS = 5.5;
const LONGEST_LABEL = 28;
const SHORTEST_LABEL = 14;

export function below(chart: Chart, look: Look, lens: Lens): Shape[] {
  const { theme } = look;
  const regions = chart.regions.map((region): Shape => {
    const tint = (share: number): string => mix(hueOf(theme, region.hue), theme.ground, share);
    return { ...lens.region(region), fill: tint(0.075), stroke: tint(0.3) };
  });
  const heaviest = Math.max(...chart.ribbons.map((ribbon) => ribbon.weight));
  const ribbons = (look.hasRibbons ? chart.ribbons : []).flatMap((ribbon) => {
    const course = between(lens.region(ribbon.from), lens.region(ribbon.to), ribbon.bend);
    const width = 1.5 + 5.5 * Math.sqrt(ribbon.weight / heaviest);
    return arrow(...course, width, hueOf(theme, ribbon.from.hue), ribbon.isClear ? 0.55 : 0.2);
  });
  return [...regions, ...ribbons];
}

/** What WebGL draws on the screen, for a file. */
export function dotsAndEdges(chart: Chart, look: Look, lens: Lens): Shape[] {
  const edges = look.strokes.flatMap((stroke) => {
    const [from, to] = [lens.dot(stroke.from), lens.dot(stroke.to)];
    const via = control(from, to, EDGE_BEND);
    return arrow(from, via, towards(to, via, to.r), stroke.width, stroke.colour, stroke.opacity);
  });
  const dots = [...chart.dots.values()].map((dot) => ({
    ...lens.dot(dot),
    fill: colourOf(look, dot),
    title: dot.node.id,
  }));
  return [...edges, ...dots];
}

export function above(chart: Chart, look: Look, lens: Lens): Shape[] {
  const { theme } = look;
  const [labels, marks] = [new Labels(lens.screen), [] as Shape[]];
  for (const box of lens.covered) labels.avoid(box);
  const visible = new Map<Dot, Circle>();

  for (const dot of chart.dots.values()) {
    const circle = lens.dot(dot);
    const { x, y, r } = circle;
    if (x < -r || y < -r || x > lens.screen[0] + r || y > lens.screen[1] + r) continue;
    const ring = look.focus.includes(dot) ? theme.ink : look.rings.get(dot);
    const outer = { x, y, r: r + (ring ? 5 : 0) };
    visible.set(dot, outer);
    // A label may hide a speck, or the dots that matter most would have none.
    if (isLit(look, dot) && (!dot.isSpeck || r > SPECK_PIXELS || look.lit)) labels.avoid(outer);
    if (ring) marks.push({ x, y, r: r + 3.5, stroke: ring, width: 2 });
    if (r > 3 && isType(dot.node)) marks.push({ x, y, r: r * 0.4, fill: theme.ground });
    if (r > 4 && holdsFiles(dot.node))
      marks.push({ x, y, r: r * 0.7, stroke: theme.ground, width: Math.max(1.2, r * 0.11) });
  }

  const major = new Set([...chart.dots.values()].slice(0, Math.min(chart.dots.size / 5, 18)));
  const halo = { stroke: theme.ground, width: 3 };
  const labelDot = (dot: Dot): void => {
    const circle = visible.get(dot);
    if (!circle) return;
    const isMajor = look.focus.includes(dot) || major.has(dot);
    const fill = mix(theme.ink, theme.ground, !isLit(look, dot) ? 0.3 : isMajor ? 1 : 0.8);
    const style = { size: isMajor ? 12.5 : 11, weight: isMajor ? 600 : 400, fill, ...halo };
    const lengths = [look.focus.includes(dot) ? dot.label.length : LONGEST_LABEL, SHORTEST_LABEL];
    lengths.some((length) => labels.addBeside(circle, { ...style, text: shortened(dot.label, length) }));
  };
  for (const { from, to, bend } of look.hasRibbons ? chart.ribbons : []) {
    labels.avoid({ ...between(lens.region(from), lens.region(to), bend)[2], r: 6 });
  }
  look.focus.forEach(labelDot);
  for (const region of chart.regions) {
    const lettering = {
      text: shortened(region.name, LONGEST_LABEL),
      size: 14,
      weight: 700,
      fill: hueOf(theme, region.hue),
    };
    labels.addOnRim(lens.region(region), { ...lettering, ...halo, width: 5 });
  }
  const rank = (dot: Dot): number => Number(isLit(look, dot)) * 2 + Number(look.rings.has(dot));
  const hasRoom = (dot: Dot, { r }: Circle): boolean =>
    !dot.isSpeck || r > SPECK_PIXELS || look.lit?.has(dot) === true;
  const others = [...visible].flatMap(([dot, circle]) =>
    hasRoom(dot, circle) && !look.focus.includes(dot) ? dot : [],
  );
  others.sort((one, other) => rank(other) - rank(one));
  others.slice(0, MOST_LABELS_TRIED).forEach(labelDot);
  return [...marks, ...labels.placed];
}

function shortened(label: string, most: number): string {
  const [letters, half] = [[...label], Math.floor(most / 2)];
  return letters.length > most
    ? `${letters.slice(0, half).join("")}…${letters.slice(1 - half).join("")}`
    : label;
}
