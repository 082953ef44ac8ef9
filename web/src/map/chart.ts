// A graph, laid out: its dots, its regions, and the few edges that are drawn when nothing is selected.

import type { GraphReply, MapNode, Spot } from "../api.ts";
import { holdsFiles, isType, lastOf, type Place, parentOf } from "../place.ts";
import { breathe, caller } from "../worker.ts";
import { alongCurve, between, type Circle, distance } from "./geometry.ts";
import type { Layout, LayoutRequest } from "./layout.ts";
import { MOST_LINKED, type Trail } from "./regions.ts";

export interface Region extends Circle {
  key: Trail;
  name: string;
  /** The folder or file to open for it, if it is one. */
  path: string | undefined;
  hue: number;
  dots: Dot[];
}

export interface Dot extends Circle {
  node: MapNode;
  label: string;
  /** One of a crowd, with no room of its own for a label. */
  isSpeck: boolean;
  region: Region;
  links: Link[];
}

/** All the edges from one dot to another. */
export interface Link<End = Dot> {
  from: End;
  to: End;
  weight: number;
}

/** All the edges from one region to another. */
export interface Ribbon extends Link<Region> {
  bend: number;
  /** Whether it passes no other region. */
  isClear: boolean;
}

export interface Chart {
  reply: GraphReply;
  layout: Layout;
  /** The most central first. */
  dots: Map<string, Dot>;
  regions: Region[];
  links: Link[];
  keyLinks: Link[];
  ribbons: Ribbon[];
}

/** So few links are all drawn. */
const FEW_LINKS = 48;
/** Starts a step of a trail that is no folder or file. No path holds it. */
const HEADING = "\0";
/** A file that is known by its folder. */
const FRONT_FILE = /^(__init__|index|mod)\./;

const layOut = caller<LayoutRequest, Layout>(
  new Worker(new URL("./layout.worker.ts", import.meta.url), { type: "module" }),
);

export async function chartOf(
  reply: GraphReply,
  place: Place,
  rootName: string,
  aspect: number,
  earlier?: Layout,
): Promise<Chart> {
  await breathe();
  const isOneFile = reply.nodes.some(
    (node) => node.path === place.path && node.starts_at > 0 && node.kind !== "file",
  );
  const nodes = reply.nodes.map((node) => ({
    id: node.id,
    trail: trailOf(node, isOneFile),
    centrality: node.centrality,
    letters: node.name.length + (isOneFile ? 0 : (ownerOf(node)?.length ?? 0)),
  }));
  const edges = reply.edges.map(({ source, target, weight }) => ({ source, target, weight }));
  const layout = await layOut({ nodes, links: edges, aspect, earlier });

  const paths = new Set(reply.nodes.filter((node) => !holdsFiles(node)).map((node) => node.path));
  // Many a project keeps its code in a folder of its own name.
  const topName = nodes.some((node) => node.trail.startsWith(`${rootName}/`)) ? "top level" : `${rootName}/`;
  const regions = new Map<Trail, Region>();
  for (const [key, circle] of layout.regions) {
    regions.set(key, { ...circle, key, ...named(key, topName, paths), hue: regions.size, dots: [] });
  }
  const dots = new Map<string, Dot>();
  for (const node of reply.nodes) {
    const placed = layout.dots.get(node.id);
    const region = placed && regions.get(placed.region);
    if (!region) continue;
    const dot = { ...placed, node, label: labelOf(node, region, isOneFile), region, links: [] };
    dots.set(node.id, dot);
    region.dots.push(dot);
  }
  for (const region of regions.values()) shorten(region.dots);
  const links = joined(
    edges.map(({ source, target, weight }) => ({ from: dots.get(source), to: dots.get(target), weight })),
  );
  for (const link of links) for (const end of [link.from, link.to]) end.links.push(link);
  await breathe();
  const shown = [...regions.values()].filter((region) => region.dots.length > 0);
  const isFew = links.length <= FEW_LINKS;
  const [keyLinks, ribbons] = isFew ? [links, []] : [backbone([...dots.values()]), ribbonsOf(links, shown)];
  await breathe();
  return { reply, layout, dots, regions: shown, links, keyLinks, ribbons };
}

function ownerOf(node: MapNode): string | undefined {
  return node.properties.method_from?.split(/[./:]/).at(-1);
}

function trailOf(node: MapNode, isOneFile: boolean): Trail {
  if (node.kind === "dependency") return `${HEADING}dependencies/`;
  if (isOneFile && node.kind === "file") return `${HEADING}other files/`;
  const isPart = node.id.endsWith("/*") || !(holdsFiles(node) || node.kind === "file");
  const path = isPart ? node.path : parentOf(node.path);
  const owner = isOneFile && (ownerOf(node) ?? (isType(node) && node.name));
  return `${path === "" ? "" : `${path}/`}${owner ? `${HEADING}${owner}/` : ""}`;
}

function named(key: Trail, topName: string, files: Set<string>): Pick<Region, "name" | "path"> {
  const path = key.slice(0, -1);
  if (key.includes(HEADING)) return { name: lastOf(path).slice(1), path: undefined };
  if (files.has(path) && path !== "") return { name: path.split("/").slice(-2).join("/"), path };
  return { name: path === "" ? topName : `${path.split("/").slice(-2).join("/")}/`, path };
}

/** As short as still tells the dot from the others of its region. */
function labelOf(node: MapNode, region: Region, isOneFile: boolean): string {
  if (node.kind === "dependency") return node.id;
  if (node.kind === "package") return node.path === "." ? node.name : node.path.slice(region.key.length);
  if (node.id.endsWith("/*")) {
    return `${`${node.path}/`.slice(region.key.length)}+${node.files} files`;
  }
  if (node.kind === "file" || node.kind === "folder") {
    const below = node.path.startsWith(region.key) ? node.path.slice(region.key.length) : node.path;
    return below.split("/").slice(-2).join("/") + (node.kind === "folder" ? "/" : "");
  }
  const owner = ownerOf(node);
  return owner && !(isOneFile && owner === region.name) ? `${owner}.${node.name}` : node.name;
}

/** A file whose name is its own within the region needs no folder before it. */
function shorten(dots: Dot[]): void {
  const namesakes = Map.groupBy(dots, (dot) => dot.node.name);
  for (const dot of dots) {
    const { kind, name } = dot.node;
    if (kind === "file" && namesakes.get(name)?.length === 1 && !FRONT_FILE.test(name)) dot.label = name;
  }
}

/** One link for each pair of different ends. */
function joined<End>(parts: Link<End | undefined>[]): Link<End>[] {
  const byEnds = new Map<End, Map<End, Link<End>>>();
  for (const { from, to, weight } of parts) {
    if (!from || !to || from === to) continue;
    const targets = byEnds.get(from) ?? new Map<End, Link<End>>();
    byEnds.set(from, targets.set(to, { from, to, weight: weight + (targets.get(to)?.weight ?? 0) }));
  }
  return [...byEnds.values()].flatMap((targets) => [...targets.values()]);
}

/** Each dot's strongest link inside its region, a short one counting for more. A great crowd's specks have none. */
function backbone(dots: Dot[]): Link[] {
  const strength = (link: Link): number => Math.sqrt(link.weight) / distance(link.from, link.to);
  const strongest = dots
    .filter((dot) => dots.length <= MOST_LINKED || !dot.isSpeck)
    .flatMap((dot) => {
      const inner = dot.links.filter((link) => link.from.region === link.to.region);
      const ranked = inner.sort((one, other) => strength(other) - strength(one));
      return [
        ...ranked.slice(0, 1),
        ...ranked.filter((link) => link.from === dot).slice(0, dots.length > 120 ? 0 : 1),
      ];
    });
  return [...new Set(strongest)];
}

/** Each region's heaviest link, and the heaviest of the rest that find a way between the regions. */
function ribbonsOf(links: Link[], regions: Region[]): Ribbon[] {
  const all = joined(links.map(({ from, to, weight }) => ({ from: from.region, to: to.region, weight })))
    .sort((one, other) => other.weight - one.weight)
    .map((link) => routed(link, regions));
  const own = regions.flatMap((region) => all.find((it) => it.from === region || it.to === region) ?? []);
  const heaviest = all.slice(0, regions.length * 2).filter((it, rank) => it.isClear || rank < 3);
  const chosen = [...new Set([...own, ...heaviest])];
  // Opposite ribbons with opposite bends are the same curve.
  const isHidden = (it: Ribbon, rank: number): boolean =>
    chosen
      .slice(0, rank)
      .some(({ from, to, bend }) => from === it.to && to === it.from && bend * it.bend < 0);
  return chosen.filter((it, rank) => !isHidden(it, rank));
}

/** With the gentlest bend that crosses the least of other regions. */
function routed(link: Link<Region>, regions: Region[]): Ribbon {
  const { from, to } = link;
  const others = regions.filter((region) => region !== from && region !== to);
  const routes = [0.12, -0.12, 0.2, -0.2, 0.3, -0.3, 0.42, -0.42].map((bend) => {
    const course = between(from, to, bend);
    const points = Array.from({ length: 16 }, (_, step) => alongCurve(...course, step / 15));
    return {
      bend,
      crossed: points.filter((at) => others.some((other) => distance(at, other) < other.r + 8)).length,
    };
  });
  const best = routes.reduce((kept, next) =>
    next.crossed < kept.crossed - 1 || (next.crossed === 0 && kept.crossed > 0) ? next : kept,
  );
  return { ...link, bend: best.bend, isClear: best.crossed === 0 };
}

/** The dot that stands for a spot: the node itself, what it was folded into, or its file, package or folder. */
export function locator(chart: Chart): (spot: Spot) => Dot | undefined {
  const standIns = new Map<string, Dot>();
  for (const dot of chart.dots.values()) {
    for (const id of dot.node.includes) standIns.set(id, dot);
    if (dot.node.kind === "package") standIns.set(`${dot.node.path === "." ? "" : dot.node.path}/*`, dot);
  }
  const find = (id: string): Dot | undefined => chart.dots.get(id) ?? standIns.get(id);
  return ({ id, path }) => {
    let found = find(id) ?? find(path) ?? find(`${parentOf(path)}/*`);
    for (let folder = parentOf(path); !found && folder !== ""; folder = parentOf(folder))
      found = find(`${folder}/`);
    return found;
  };
}
