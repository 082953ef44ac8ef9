// Scratch repositories, each with a home, a daemon and a map of its own.

import { type ChildProcess, execFileSync, type SpawnSyncReturns, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { type IncomingHttpHeaders, request } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { test as base } from "@playwright/test";

const TARGET = resolve(import.meta.dirname, "../..", process.env.CARGO_TARGET_DIR ?? "target");
const ARAC = process.env.ARAC ?? join(TARGET, "debug/arac");
const CORPUS = process.env.ARACNE_CORPUS ?? join(TARGET, "corpus");

export const STOCK = `def _slot(sku):
    return len(sku)

def reserve(sku):
    """Books one unit for an order."""
    return _slot(sku)
`;

export const SHOP = {
  "shop/stock.py": STOCK,
  "shop/cart.py": `from shop.stock import reserve

class Cart:
    def add(self, sku):
        return reserve(sku)
`,
  "app/main.py": `from shop.cart import Cart

def checkout():
    Cart().add("tea")
`,
  "app/report.py": "def total():\n    return 0\n",
  "tests/test_report.py": "from app.report import total\n\ndef test_total():\n    total()\n",
  "go.mod": "module ex.io/till\n",
  "till/till.go": 'package till\n\nimport "ex.io/till/tax"\n\nfunc Ring() int { return tax.Rate() }\n',
  "tax/tax.go": "package tax\n\nfunc Rate() int { return 7 }\n",
};

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

export class Repo {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "arac")));
  readonly root = join(this.home, "repo");
  readonly env: NodeJS.ProcessEnv = { PATH: process.env.PATH, HOME: this.home, XDG_RUNTIME_DIR: this.home };
  url = "";
  token = "";
  server: ChildProcess | undefined;

  constructor() {
    mkdirSync(this.root);
    this.git("init");
  }

  write(files: Record<string, string>): this {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.root, path)), { recursive: true });
      writeFileSync(join(this.root, path), content);
    }
    return this;
  }

  read(path: string): string {
    return readFileSync(join(this.root, path), "utf8");
  }

  copy(project: string): this {
    cpSync(join(CORPUS, project), this.root, { recursive: true });
    return this;
  }

  commit(): this {
    this.git("add", ".");
    this.git("-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "all");
    return this;
  }

  run(...args: string[]): SpawnSyncReturns<string> {
    return spawnSync(ARAC, args, { cwd: this.root, env: this.env, encoding: "utf8" });
  }

  async serve(address = "127.0.0.1:0", ...flags: string[]): Promise<string> {
    const server = spawn(ARAC, ["viz", "serve", "--json", "--addr", address, ...flags], {
      cwd: this.root,
      env: this.env,
    });
    this.server = server;
    for await (const line of createInterface(server.stdout)) {
      const { url, token } = JSON.parse(line);
      [this.url, this.token] = [`${new URL(url).origin}/`, token];
      return url;
    }
    throw new Error(`arac viz serve failed: ${await server.stderr.toArray()}`);
  }

  /** A bare request: `fetch` would tidy the path, and refuses to set Host. */
  async ask(path: string, headers: Record<string, string> = {}, body?: unknown): Promise<Reply> {
    const sent = request(this.url, {
      path,
      headers,
      method: body === undefined ? "GET" : "PUT",
      agent: false,
    });
    sent.on("upgrade", (response, socket) => {
      socket.destroy();
      sent.emit("response", Object.assign(response, { toArray: async () => [] }));
    });
    sent.end(typeof body === "object" ? JSON.stringify(body) : body);
    const [response] = await once(sent, "response");
    const text = Buffer.concat(await response.toArray()).toString();
    return { status: response.statusCode, headers: response.headers, text };
  }

  /** The JSON of a request that must succeed. */
  async api<T>(route: string, body?: unknown): Promise<T> {
    const { status, text } = await this.ask(`/api/${route}`, {}, body);
    if (status !== 200) throw new Error(`${status} ${JSON.parse(text).error}`);
    return JSON.parse(text);
  }

  remove(): void {
    this.server?.kill();
    this.run("daemon", "stop");
    rmSync(this.home, { recursive: true });
  }

  private git(...args: string[]): void {
    execFileSync("git", args, { cwd: this.root, env: this.env, stdio: "pipe" });
  }
}

export const test = base.extend<{ repo: Repo }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  repo: async ({}, use) => {
    const repo = new Repo();
    await use(repo);
    repo.remove();
  },
});
