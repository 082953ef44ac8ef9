import { once } from "node:events";
import { chmodSync, existsSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { SHOP, test } from "./repo.ts";

const UPGRADE = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": "dGhlIHNhbXBsZSBub25jZQ==",
};

test("a foreign Host or Origin is refused, on the WebSocket too", async ({ repo }) => {
  const { port, origin } = new URL(await repo.write(SHOP).serve());
  const statuses = async (headers: Record<string, string>): Promise<number[]> => {
    const asked = [
      repo.ask("/api/summary", headers),
      repo.ask("/api/optimization-rules", headers, []),
      repo.ask("/api/ws", { ...UPGRADE, ...headers }),
    ];
    return (await Promise.all(asked)).map((reply) => reply.status);
  };
  const foreign: Record<string, string>[] = [
    { host: `other.example:${port}` },
    { host: `localhost.other.example:${port}` },
    { host: `other.example:${port}`, origin: `http://other.example:${port}` },
    { origin: "http://other.example" },
    { origin: "http://localhost:1" },
    { origin: "null" },
    { "sec-fetch-site": "cross-site" },
  ];
  for (const headers of foreign)
    expect(await statuses(headers), JSON.stringify(headers)).toEqual([403, 403, 403]);
  expect(existsSync(join(repo.root, ".aracne/optimization_rules.json"))).toBe(false);
  expect(await statuses({ origin })).toEqual([200, 200, 101]);
  expect(await statuses({ host: `localhost:${port}` })).toEqual([200, 200, 101]);
});

test("beyond loopback every request needs the token", async ({ repo }) => {
  expect(await repo.write(SHOP).serve("0.0.0.0:0")).toMatch(/\?token=[0-9a-f]{32}$/);
  for (const path of ["/", "/?token=0", "/index.js", "/api/summary"])
    expect((await repo.ask(path)).status).toBe(403);
  expect((await repo.ask("/api/ws", UPGRADE)).status).toBe(403);
  const cookie = (await repo.ask(`/?token=${repo.token}`)).headers["set-cookie"]?.[0]?.split(";")[0] ?? "";
  expect((await repo.ask("/api/summary", { cookie, host: "desk.example" })).status).toBe(200);
  expect((await repo.ask("/api/summary", { authorization: `Bearer ${repo.token}` })).status).toBe(200);
  expect((await repo.ask("/api/summary", { cookie, origin: "http://other.example" })).status).toBe(403);
});

test("no route reads or writes outside the root", async ({ repo }) => {
  const outside = '[{"id": "outside-text", "operations": []}]';
  repo.write({ ...SHOP, "../outside.json": outside, "../outside.py": "outside_text = 1\n" });
  symlinkSync("../outside.json", join(repo.root, "link.json"));
  symlinkSync("../outside.py", join(repo.root, "link.py"));
  await repo.serve();
  const ids = [
    "../outside.py",
    "..%2Foutside.py",
    encodeURIComponent(join(repo.home, "outside.py")),
    "link.py",
  ];
  for (const id of ids) expect((await repo.ask(`/api/node/${id}`)).status, id).toBe(400);
  expect((await repo.ask("/../outside.py")).status).toBe(404);
  for (const optimization_rules of ["../outside.json", join(repo.home, "outside.json"), "link.json"]) {
    repo.write({ ".aracne/config.json": JSON.stringify({ viz: { graph: { optimization_rules } } }) });
    await expect(repo.api("optimization-rules")).rejects.toThrow("is outside the repository");
    await expect(repo.api("optimization-rules", [])).rejects.toThrow("is outside the repository");
  }
  expect(repo.read("../outside.json")).toBe(outside);
  expect((await repo.ask("/api/config", {}, " ".repeat(2 ** 20 + 1))).status).toBe(413);
});

test("no route returns a key, and a key does not follow its entry to a new address", async ({ repo }) => {
  const key = "sk-not-a-real-key";
  repo.env.OPENAI_API_KEY = key;
  const descriptions = { api_key: key, cli_provider_command: `tool --key ${key}` };
  await repo.write({ ".aracne/config.json": JSON.stringify({ descriptions }) }).serve();
  const entry = { name: "mine", format: "openai", base_url: "https://one.example/v1" };
  const replies = [
    await repo.api("providers", [{ ...entry, api_key: key }]),
    await repo.api("providers", [entry]),
  ];
  expect(replies).toMatchObject([[{ has_key: true }], [{ has_key: true }]]);
  expect(JSON.stringify([replies, await repo.api("providers"), await repo.api("config")])).not.toContain(key);
  const file = "../.config/aracne/providers.json";
  expect(repo.read(file)).toContain(key);
  expect(statSync(join(repo.root, file)).mode & 0o777).toBe(0o600);

  expect(await repo.api("providers", [{ ...entry, base_url: "https://two.example/v1" }])).toMatchObject([
    { has_key: false },
  ]);
  repo.write({ [file]: `["${key}"]` });
  expect((await repo.ask("/api/providers")).text).toMatch(/^(?!.*sk-not).*Invalid .*providers.json/);
});

test("a busy port or a bad address is explained, and the port is free once the command ends", async ({
  repo,
}) => {
  const { host } = new URL(await repo.write(SHOP).serve());
  expect(repo.run("viz", "serve", "--addr", host)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("the port is in use"),
  });
  expect(repo.run("viz", "serve", "--addr", "7331").stderr).toContain("expected HOST:PORT");
  if (repo.server?.kill("SIGINT")) await once(repo.server, "exit");
  await expect(() => repo.serve(host)).toPass();
});

test("--open hands the address to the browser", async ({ repo }) => {
  repo.write({ "../browser": '#!/bin/sh\nprintf %s "$1" >"$HOME/opened"\n' });
  repo.env.BROWSER = join(repo.home, "browser");
  chmodSync(repo.env.BROWSER, 0o755);
  const url = await repo.serve("127.0.0.1:0", "--open");
  await expect(() => expect(repo.read("../opened")).toBe(url)).toPass();
});
