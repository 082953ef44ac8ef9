import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import type { Details, GraphReply, MapNode, Overlay, Rule, Summary } from "../src/api.ts";
import { SHOP, STOCK, test } from "./repo.ts";

const ids = (nodes: MapNode[]): string[] => nodes.map((node) => node.id).sort();
const edges = (graph: GraphReply): string[] =>
  graph.edges.map((it) => `${it.source} ${it.type} ${it.target}`).sort();
const [ADD, RESERVE, SLOT] = ["shop/cart.Cart.add", "shop/stock.reserve", "shop/stock._slot"];

test("the summary counts what the export holds", async ({ repo }) => {
  await repo.write(SHOP).serve();
  const records = repo.run("export", "--format", "jsonl").stdout;
  const count = (record: string): number => records.split(`{"record":"${record}"`).length - 1;
  expect(await repo.api<Summary>("summary")).toMatchObject({
    root: repo.root,
    language: "multi",
    languages: ["go", "python"],
    node_count: count("node"),
    edge_count: count("edge"),
    kinds: { package: 2, struct: 1 },
    error_count: 0,
  });
});

test("each view has its own nodes and edges, and takes filters", async ({ repo }) => {
  await repo.write(SHOP).serve();
  const graph = (query: string): Promise<GraphReply> => repo.api(`graph?${query}`);
  expect(edges(await graph("mode=packages"))).toEqual([
    "app/main.py imports_module shop/cart.py",
    "ex.io/till/till imports_package ex.io/till/tax",
    "shop/cart.py imports_module shop/stock.py",
  ]);
  expect(ids((await graph("mode=packages&tests=true")).nodes)).toContain("tests/test_report.py");
  expect(edges(await graph("mode=data_flow&path=shop/"))).toEqual([
    `shop/cart.Cart methods ${ADD}`,
    `${ADD} calls ${RESERVE}`,
    `${RESERVE} calls ${SLOT}`,
  ]);
  expect(ids((await graph("kind=function&language=go")).nodes)).toEqual([
    "ex.io/till/tax.Rate",
    "ex.io/till/till.Ring",
  ]);
  expect(ids((await graph("edge_kind=methods&strict_edges=true")).nodes)).toEqual(["shop/cart.Cart", ADD]);
  expect(ids((await graph("q=BOOKS")).nodes)).toEqual([RESERVE]);
  expect(await graph("mode=data_flow&limit=2")).toMatchObject({
    truncated: true,
    limit: 2,
    total_match: 8,
    nodes: { length: 2 },
  });
  expect(await graph("limit=99999")).toMatchObject({ limit: 3000, truncated: false });
  for (const bad of ["kind=lamp", "edge_kind=lamp", "limit=x", "tests=x", "optimization_rules=x"]) {
    await expect(graph(bad)).rejects.toThrow(new RegExp(`^400 .*${bad.split("=")[0]}`));
  }
});

test("a dependency that only tests use is shown with the tests", async ({ repo }) => {
  const [code, check] = ["import yaml\n", "import pytest\nimport yaml\n"];
  await repo.write({ "app.py": code, "tests/test_app.py": check }).serve();
  const shown = async (query: string): Promise<string[]> =>
    ids((await repo.api<GraphReply>(`graph?kind=dependency${query}`)).nodes);
  expect([await shown(""), await shown("&tests=true")]).toEqual([["yaml"], ["pytest", "yaml"]]);
});

test("a neighbourhood goes as deep as asked, in the direction asked", async ({ repo }) => {
  await repo.write(SHOP).serve();
  const around = async (query: string): Promise<string[]> =>
    ids((await repo.api<GraphReply>(`neighborhood?mode=data_flow&id=${RESERVE}&${query}`)).nodes);
  expect(await around("depth=0")).toEqual([RESERVE]);
  expect(await around("")).toEqual([ADD, SLOT, RESERVE]);
  expect(await around("direction=out")).toEqual([SLOT, RESERVE]);
  expect(await around("direction=in&depth=2")).toEqual(["app/main.checkout", "shop/cart.Cart", ADD, RESERVE]);
  await expect(repo.api("neighborhood?id=nothing")).rejects.toThrow("400 no node has the ID `nothing`");
});

test("a large folder is opened only as far as fits, and no file is lost", async ({ repo }) => {
  for (let file = 0; file < 240; file++)
    repo.write({ [`lib/part${file % 12}/f${file}.py`]: "def f(): pass\n" });
  await repo.serve();
  const { nodes } = await repo.api<GraphReply>("graph?mode=overview");
  expect(nodes.length).toBeLessThanOrEqual(84);
  expect(nodes.reduce((sum, node) => sum + (node.files ?? 1), 0)).toBe(240);
  expect((await repo.api<GraphReply>("graph?mode=overview&path=lib/part1")).nodes).toHaveLength(20);
  expect((await repo.api<Details>("node/lib/part1/")).node).toMatchObject({ kind: "folder", files: 20 });
});

test("rules fold nodes into their referrers, and lose none", async ({ repo }) => {
  await repo
    .write({
      "a.py":
        "def top(): _a()\ndef _a(): _b()\ndef _b(): end()\ndef end(): pass\ndef _x(): _y()\ndef _y(): _x()\n",
    })
    .serve();
  const rules = encodeURIComponent(JSON.stringify(await repo.api<Rule[]>("optimization-rules")));
  const graph = await repo.api<GraphReply>(`graph?mode=data_flow&optimization_rules=${rules}`);
  expect(edges(graph)).toEqual(["a._x calls a._y", "a._y calls a._x", "a.top calls a.end"]);
  expect(graph.nodes.find((node) => node.id === "a.top")?.includes).toEqual(["a._a", "a._b"]);
  expect((await repo.api<Details>(`node/a.top?optimization_rules=${rules}`)).node.includes).toEqual([
    "a._a",
    "a._b",
  ]);
});

test("an answer includes the save before it", async ({ repo }) => {
  await repo.write(SHOP).commit().serve();
  const details = await repo.api<Details>(`node/${encodeURIComponent(RESERVE)}`);
  expect(details.code).toBe(STOCK.slice(STOCK.indexOf("def reserve")));
  expect(details.node).toMatchObject({ starts_at: 4, ends_at: 6, in_degree: 1, out_degree: 1 });
  expect(ids(await repo.api("search?q=stock.res"))).toEqual([RESERVE]);

  repo.write({ "shop/stock.py": STOCK.replace("reserve(sku)", "reserve(sku, count)") });
  expect(await repo.api("warnings")).toMatchObject([
    { SourceID: RESERVE, TargetID: ADD, Kind: "signature_changed" },
  ]);
  const warned = (await repo.api<GraphReply>("graph")).nodes.filter((node) => node.warning_count > 0);
  expect(ids(warned)).toEqual([ADD, "shop/cart.py"]);
  const impact = await repo.api<Overlay>("overlay/impact");
  expect(impact.findings.map((it) => it.nodes[0]?.id)).toEqual(
    expect.arrayContaining([RESERVE, "shop/cart.py"]),
  );
  rmSync(join(repo.root, "shop/stock.py"));
  await expect(repo.api(`node/${RESERVE}`)).rejects.toThrow("400 no node");
});

test("settings keep the user's comments, and a broken file is named and left alone", async ({ repo }) => {
  const [config, rules] = [".aracne/config.json", ".aracne/optimization_rules.json"];
  await repo
    .write({
      [config]: '\ufeff{\r\n  // mine\r\n  "features": 1\r\n}\r\n',
      [rules]: "\ufeff// none\r\n[]\r\n",
    })
    .serve();
  expect(await repo.api("optimization-rules")).toEqual([]);
  const change = { descriptions: { kinds: ["file"] }, description_batch_size: 9 };
  expect(await repo.api("config", change)).toMatchObject(change);
  expect(repo.read(config)).toContain('\ufeff{\r\n  // mine\r\n  "features": 1,\r\n');
  await expect(repo.api("config", { descriptions: { kinds: [] } })).rejects.toThrow("400 descriptions.kinds");
  await expect(
    repo.api("optimization-rules", [{ id: "a", operations: [{ kind: "less_equal_lines", value: "x" }] }]),
  ).rejects.toThrow("whole number");
  await expect(repo.api("optimization-rules", "")).rejects.toThrow("400");

  repo.write({ [rules]: "[\n{" });
  await expect(repo.api("optimization-rules", [])).rejects.toThrow(`400 Invalid ${rules}: line 2`);
  repo.write({ [config]: '{"mode": 3}' });
  expect(await repo.api("config")).toMatchObject({ config_error: expect.stringContaining("line 1: mode") });
  await expect(repo.api("config", change)).rejects.toThrow("400 Invalid");
  expect([repo.read(config), repo.read(rules)]).toEqual(['{"mode": 3}', "[\n{"]);
});
