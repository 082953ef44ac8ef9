// Where each dot and region goes. A unit is about a pixel when a hundred dots fill a laptop's screen.
//
// Invariant: the same graph gives the same layout, and given an earlier one, nothing in it moves.

import { forceCollide, forceLink, forceSimulation, forceX, forceY } from "d3-force";
import { packEnclose, packSiblings } from "d3-hierarchy";
import { boxAround, type Circle, distance, type Point } from "./geometry.ts";
import { chooseRegions, MOST_LINKED, regionOf, type Trail } from "./regions.ts";

export interface LayoutRequest {
  /** The most important first. */
  nodes: { id: string; trail: Trail; centrality: number; letters: number }[];
  links: { source: string; target: string; weight: number }[];
  /** The width of the screen over its height. */
  aspect: number;
  earlier?: Layout | undefined;
}

export interface Layout {
  /** With `earlier`, also those that have gone: a file that comes back finds its place free. */
  dots: Map<string, Circle & { region: Trail; isSpeck: boolean }>;
  regions: Map<Trail, Circle>;
}

/** The room around a dot, in which its label fits. */
interface Cell extends Circle {
  id: string;
  dot: number;
  isSpeck: boolean;
}

const REGION_GAP = 46;
/** Past this many nodes only the first few get room for a label, and the rest are specks. */
const MOST_LABELLED = 120;
const LABELLED_IN_A_CROWD = 60;
/** A larger region is packed by size alone: no eye follows its links. */
const MOST_SIMULATED = 400;

export function layOut({ nodes, links, aspect, earlier }: LayoutRequest): Layout {
  const greatest = Math.max(...nodes.map((node) => node.centrality), 1e-9);
  const isCrowd = nodes.length > MOST_LABELLED;
  // The whole is shrunk to fit the screen, and a label is not.
  const magnified = Math.max(1, (nodes.length / 300) ** 0.4);
  const cells = nodes.map(({ id, trail, centrality, letters }, rank) => {
    const weight = Math.sqrt(centrality / greatest);
    const isSpeck = isCrowd && rank >= LABELLED_IN_A_CROWD;
    const dot = isSpeck ? 3 + 6 * weight : (5 + 20 * weight) * magnified;
    const r = dot * 0.75 + (isSpeck ? 9.5 : (17 + Math.min(letters, 22) * (isCrowd ? 1.1 : 0.8)) * magnified);
    return { id, trail, dot, isSpeck, r, x: 0, y: 0 };
  });
  if (earlier && earlier.dots.size > 0) return extended(earlier, cells);

  const keys = chooseRegions(nodes.map((node) => node.trail));
  const members = Map.groupBy(cells, (cell) => regionOf(cell.trail, keys) ?? "");
  const regions = [...members].map(([key, inside]) => ({
    key,
    inside,
    x: 0,
    y: 0,
    r: arrange(inside, nodes.length <= MOST_LINKED ? links : undefined),
  }));
  regions.sort((one, other) => other.r - one.r);
  const indices = new Map(regions.flatMap((region, index) => region.inside.map((cell) => [cell.id, index])));
  const pulls = regions.map(() => regions.map(() => 0));
  for (const { source, target, weight } of links) {
    const ends = [indices.get(source) ?? 0, indices.get(target) ?? 0];
    const [row, column] = [pulls[Math.max(...ends)] ?? [], Math.min(...ends)];
    row[column] = (row[column] ?? 0) + weight;
  }

  const layout: Layout = { dots: new Map(), regions: new Map() };
  const circles = bestFit(regions, pulls, aspect, REGION_GAP * magnified);
  for (const [index, { key, inside }] of regions.entries()) {
    const circle = circles[index] as Circle;
    layout.regions.set(key, circle);
    for (const { id, x, y, dot, isSpeck } of inside)
      layout.dots.set(id, { x: circle.x + x, y: circle.y + y, r: dot, region: key, isSpeck });
  }
  return layout;
}

/** Arranges one region's cells about the origin, linked ones near each other. Returns its radius. */
function arrange(cells: Cell[], links: LayoutRequest["links"] | undefined): number {
  packSiblings(cells.sort((one, other) => other.r - one.r));
  if (links && cells.length > 7 && cells.length <= MOST_SIMULATED) {
    const ids = new Set(cells.map((cell) => cell.id));
    const inner = links
      .filter((link) => ids.has(link.source) && ids.has(link.target))
      .map((it) => ({ ...it }));
    const collide = forceCollide<Cell>((cell) => cell.r);
    const simulation = forceSimulation(cells).stop();
    // First with cells that can slip past each other, then packed tight.
    simulation.force(
      "link",
      forceLink<Cell, (typeof inner)[number]>(inner)
        .id((cell) => cell.id)
        .distance(50),
    );
    simulation.force("collide", collide.strength(0.35)).force("x", forceX(0)).force("y", forceY(0)).tick(50);
    simulation.force("link", null).force("collide", collide.strength(1).iterations(3)).alpha(0.9).tick(110);
  }
  const around = packEnclose(cells);
  for (const cell of cells) Object.assign(cell, { x: cell.x - around.x, y: cell.y - around.y });
  return around.r + 4;
}

/** Of several arrangements of the regions, the one that is drawn largest on the screen. */
function bestFit(regions: Circle[], pulls: number[][], aspect: number, gap: number): Circle[] {
  const tries = [1, 1.3, 1.7, 2.2].flatMap((stretch) =>
    [0.3, 0.6, 1].map((pull) => gathered(regions, pulls, aspect * stretch, pull, gap)),
  );
  const extent = (circles: Circle[]): number => {
    const { left, top, right, bottom } = boxAround(circles);
    return Math.max((right - left) / aspect, bottom - top);
  };
  return tries.reduce((best, next) => (extent(next) < extent(best) ? next : best));
}

/** Adds the regions one at a time, each where it keeps the whole compact and is near those it is linked to. */
function gathered(regions: Circle[], pulls: number[][], aspect: number, pull: number, gap: number): Circle[] {
  const placed: Circle[] = [];
  for (const [index, { r }] of regions.entries()) {
    const weights = (pulls[index] ?? []).slice(0, index);
    const total = weights.reduce((sum, weight) => sum + weight, 1);
    const { left, top, right, bottom } = boxAround(placed);
    const cost = (at: Point): number => {
      const [dx, dy] = [at.x - (left + right) / 2, at.y - (top + bottom) / 2];
      const strain = placed.reduce((sum, other, it) => sum + (weights[it] ?? 0) * distance(at, other), 0);
      return Math.hypot(dx / aspect, dy) + (pull * strain) / total;
    };
    placed.push(freeSpot(placed, r, gap, cost));
  }
  return placed;
}

/** The cheapest place for a circle that is `gap` from one of the `anchors`, and no nearer to any that is taken. */
function freeSpot(
  taken: Circle[],
  r: number,
  gap: number,
  cost: (at: Point) => number,
  anchors = taken,
): Circle {
  let best = { x: 0, y: 0, r, cost: Number.POSITIVE_INFINITY };
  for (const anchor of anchors) {
    for (let angle = 0; angle < 2 * Math.PI; angle += Math.PI / 60) {
      const reach = anchor.r + r + gap;
      const at = { x: anchor.x + reach * Math.cos(angle), y: anchor.y + reach * Math.sin(angle) };
      const price = cost(at);
      if (price < best.cost && taken.every((other) => distance(at, other) > other.r + r + gap - 0.5)) {
        best = { ...at, r, cost: price };
      }
    }
  }
  return { x: best.x, y: best.y, r };
}

/** Finds each new cell a gap in its region, which grows only if it must. */
function extended(layout: Layout, cells: (Cell & { trail: Trail })[]): Layout {
  const { dots, regions } = layout;
  for (const { id, trail, dot, isSpeck, r } of cells.filter((cell) => !dots.has(cell.id))) {
    const key = regionOf(trail, [...regions.keys()]) ?? trail;
    const region =
      regions.get(key) ?? freeSpot([...regions.values()], r + 4, REGION_GAP, (at) => Math.hypot(at.x, at.y));
    const all = [...dots.values()];
    const fellows = all.filter((other) => other.region === key);
    const spot =
      fellows.length === 0 ? region : freeSpot(all, dot, r - dot + 4, (at) => distance(at, region), fellows);
    dots.set(id, { x: spot.x, y: spot.y, r: dot, region: key, isSpeck });
    regions.set(key, { ...region, r: Math.max(region.r, distance(spot, region) + dot + 6) });
  }
  return layout;
}
