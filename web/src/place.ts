// Where the reader is. All of it is in the address, so every view has a URL and Back works.

import { type MapNode, type Parameters, queryString, type Rule } from "./api.ts";

export const VIEWS = {
  overview: "Overview",
  packages: "Packages & Modules",
  data_flow: "Data Flow",
  custom: "Custom",
};

export const OVERLAYS = {
  warnings: "Warnings",
  cycles: "Cycles",
  layers: "Layer violations",
  weak_spots: "Weak spots",
  impact: "Uncommitted changes",
};

const START = {
  view: "overview",
  path: "",
  /** The node whose neighbourhood is shown. */
  around: "",
  depth: "1",
  direction: "both",
  language: "",
  tests: "",
  kind: "",
  edge_kind: "",
  strict_edges: "",
  limit: "",
  /** The selection. */
  node: "",
  tab: "inspector",
  overlay: "",
  all_edges: "",
};

export type Place = typeof START;

export type Go = (change: Partial<Place>) => void;

const KEYS = Object.keys(START) as (keyof Place)[];

export function readPlace(): Place {
  const given = new URLSearchParams(location.hash.slice(1));
  const place = { ...START };
  for (const key of KEYS) place[key] = given.get(key) ?? START[key];
  if (!Object.hasOwn(VIEWS, place.view)) place.view = START.view;
  if (!Object.hasOwn(OVERLAYS, place.overlay)) place.overlay = "";
  return place;
}

export function addressOf(place: Place): string {
  const changed = KEYS.filter((key) => place[key] !== START[key]).map((key) => [key, place[key]]);
  return changed.length > 0 ? `/#${queryString(Object.fromEntries(changed))}` : "/";
}

export function graphRequest(place: Place, rules: Rule[]): [route: string, parameters: Parameters] {
  const { view, path, language, tests, limit, kind, edge_kind, strict_edges, depth, direction } = place;
  const active = rules.filter((rule) => rule.active);
  const parameters = {
    mode: view,
    path,
    language,
    tests,
    limit,
    ...(view === "custom" && { kind, edge_kind, strict_edges }),
    ...(view !== "overview" && active.length > 0 && { optimization_rules: JSON.stringify(active) }),
  };
  if (place.around === "") return ["graph", parameters];
  return ["neighborhood", { ...parameters, id: place.around, depth, direction }];
}

export function holdsFiles(node: MapNode): boolean {
  return node.kind === "folder" || node.kind === "package";
}

export function isType(node: MapNode): boolean {
  return ["struct", "interface", "named_type"].includes(node.kind);
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

export function lastOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function overviewOf(path: string, node = ""): Partial<Place> {
  return { view: "overview", path: path === "." ? "" : path, around: "", node };
}

/** One level down: a folder's files, a file's declarations, a declaration's neighbours. */
export function inside(node: MapNode, place: Place): Partial<Place> {
  if (!holdsFiles(node) && node.kind !== "file") return around(node, place);
  return { ...overviewOf(node.path), ...(node.test && { tests: "true" }) };
}

/** A node's neighbourhood, in a view that can draw it. */
export function around(node: MapNode, place: Place): Partial<Place> {
  const centred = { around: node.id, node: node.id };
  if (node.kind === "folder" || (node.kind === "file" && place.view === "overview")) {
    const isDrawnHere = node.path.startsWith(place.path) && node.path !== place.path;
    return { ...centred, path: isDrawnHere ? place.path : parentOf(node.path) };
  }
  if (place.view === "custom") return { ...centred, path: "" };
  if (node.kind === "package" || node.kind === "file") return { ...centred, view: "packages", path: "" };
  const flows = ["function", "method", "struct", "interface"].includes(node.kind);
  return { ...centred, view: flows ? "data_flow" : "custom", path: "" };
}

/** A place that is sure to draw the node. */
export function home(node: MapNode, place: Place): Partial<Place> {
  if (node.kind === "dependency") return { ...around(node, place), view: "custom", kind: "", edge_kind: "" };
  const filters = { language: "", tests: node.test ? "true" : place.tests };
  if (holdsFiles(node)) return { ...overviewOf(node.path, node.id), ...filters };
  if (node.kind === "file") return { ...overviewOf(parentOf(node.path), node.id), ...filters };
  return {
    ...(place.view === "overview" ? overviewOf(node.path, node.id) : around(node, place)),
    ...filters,
  };
}

export function outside(place: Place): Partial<Place> {
  return place.around === "" ? { path: parentOf(place.path), node: "" } : { around: "" };
}
