// The daemon's HTTP API.

export interface MapNode {
  id: string;
  name: string;
  kind: string;
  language: string;
  path: string;
  starts_at: number;
  ends_at: number;
  description: string;
  properties: {
    input?: { name: string; type?: string }[];
    output?: string;
    underlying?: string;
    type?: string;
    method_from?: string;
  };
  in_degree: number;
  out_degree: number;
  warning_count: number;
  includes: string[];
  centrality: number;
  test: boolean;
  files?: number;
}

export interface MapEdge {
  source: string;
  target: string;
  type: string;
  source_kind: string;
  target_kind: string;
  weight: number;
  possible: boolean;
}

export interface GraphReply {
  nodes: MapNode[];
  edges: MapEdge[];
  truncated: boolean;
  total_match: number;
}

export interface Summary {
  root: string;
  languages: string[];
  node_count: number;
  edge_count: number;
  warning_count: number;
  error_count: number;
  kinds: Record<string, number>;
  edge_types: Record<string, number>;
}

export interface Warning {
  Kind: string;
  Message: string;
  Path: string;
  Lines: number[];
}

export interface Details {
  node: MapNode;
  outgoing: MapEdge[];
  incoming: MapEdge[];
  truncated: boolean;
  warnings: Warning[];
  code: string;
}

export interface Spot {
  id: string;
  path: string;
}

export interface Finding {
  title: string;
  detail: string;
  indirect: boolean;
  nodes: Spot[];
  edges: [Spot, Spot][];
}

export interface Overlay {
  note: string;
  findings: Finding[];
  truncated: boolean;
}

export interface Rule {
  id: string;
  active: boolean;
  favorite: boolean;
  operations: { kind: string; value: string }[];
}

export interface Config {
  descriptions: { kinds: string[]; provider: string | null; base_url: string | null };
  description_batch_size: number;
  description_model: string | null;
  config_error?: string;
}

export interface Provider {
  name: string;
  format: string;
  base_url: string;
  models: string[];
  api_key_env: string;
  api_key?: string;
  has_key?: boolean;
}

export type Parameters = Record<string, string>;

export const LOST = "Lost the daemon. Run “arac viz serve” again, and this page will reconnect.";

export function get<T>(route: string, parameters: Parameters = {}): Promise<T> {
  return call(`${route}?${queryString(parameters)}`, {});
}

export function put<T>(route: string, body: unknown): Promise<T> {
  const headers = { "content-type": "application/json" };
  return call(route, { method: "PUT", headers, body: JSON.stringify(body) });
}

export function details(id: string, parameters: Parameters = {}): Promise<Details> {
  return get(`node/${encodeURIComponent(id)}`, parameters);
}

/** Leaves out the empty values. */
export function queryString(parameters: Parameters): string {
  const given = Object.entries(parameters).filter(([, value]) => value !== "");
  return new URLSearchParams(given).toString().replaceAll("%2F", "/");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

async function call<T>(address: string, request: RequestInit): Promise<T> {
  const response = await fetch(`/api/${address}`, request).catch(() => {
    throw new Error(LOST);
  });
  const body = await response.json().catch(() => ({ error: `The daemon answered ${response.status}.` }));
  if (!response.ok) throw new Error(body.error);
  return body;
}

/** Returns a guard under which only the newest of overlapping requests ever settles. */
export function newestOnly(): <T>(request: Promise<T>) => Promise<T> {
  let newest: Promise<unknown>;
  return (request) => {
    newest = request;
    return new Promise((resolve) => {
      const settle = (): void => {
        if (newest === request) resolve(request);
      };
      request.then(settle, settle);
    });
  };
}
