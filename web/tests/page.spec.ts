import { expect } from "@playwright/test";
import { clickDot, exported, picture, press, shows } from "./picture.ts";
import { SHOP, STOCK, test } from "./repo.ts";

const FILES = ["app/main.py", "app/report.py", "shop/cart.py", "shop/stock.py", "tax/tax.go", "till/till.go"];
const [CART, ADD, RESERVE, SLOT] = [
  "shop/cart.Cart",
  "shop/cart.Cart.add",
  "shop/stock.reserve",
  "shop/stock._slot",
];
const [ALARM, FRESH] = ["#dc2640", "#0a9b55"];

test("drills from folder to file to declaration, and Back returns", async ({ page, repo }) => {
  const strays: string[] = [];
  page.on("request", (it) => it.url().includes(new URL(repo.url).host) || strays.push(it.url()));
  page.on("pageerror", (error) => strays.push(error.message));
  await page.goto(await repo.write(SHOP).serve());
  await shows(page, FILES);
  await press(page.getByRole("region", { name: "Legend" }), "shop/ 2");
  await shows(page, ["shop/cart.py", "shop/stock.py"]);
  await clickDot(page, "shop/stock.py", 2);
  await shows(page, [RESERVE, SLOT, "shop/cart.py"]);

  await clickDot(page, RESERVE);
  const inspector = page.getByRole("complementary", { name: "Selection" });
  await expect(inspector).toContainText("Books one unit for an order.");
  await expect(inspector).toContainText("shop/stock.py:4-6");
  await press(page, "Code");
  await expect(inspector.locator(".keyword")).toHaveText(["def", "return"]);
  await page.reload();
  await expect(inspector.locator('[data-line="4"]')).toHaveText("def reserve(sku):");
  for (let step = 0; step < 3; step++) await page.goBack();
  await shows(page, ["shop/cart.py", "shop/stock.py"]);
  await press(page.getByRole("navigation", { name: "Location" }), "repo");
  await shows(page, FILES);
  expect(strays).toEqual([]);
});

test("each view and filter", async ({ page, repo }) => {
  await page.goto(await repo.write(SHOP).serve());
  await press(page, "Packages & Modules");
  await shows(page, [...FILES.slice(0, 4), "ex.io/till/tax", "ex.io/till/till"]);
  await expect(page.locator(".counts")).toHaveText("6 nodes · 3 edges");
  await page.getByRole("combobox", { name: "Language" }).selectOption("python");
  await page.getByLabel("Tests").check();
  await shows(page, [...FILES.slice(0, 4), "tests/test_report.py"]);
  await press(page, "Data Flow");
  await page.getByRole("textbox", { name: "Path" }).fill("shop");
  await page.keyboard.press("Enter");
  await shows(page, [CART, ADD, RESERVE]);
  await press(page, "Custom");
  await press(page, "calls");
  await page.getByLabel("Strict edges").check();
  await shows(page, [ADD, RESERVE]);
  await page.getByLabel("Strict edges").uncheck();
  await press(page, "file");
  await shows(page, ["shop/cart.py", "shop/stock.py"]);
  await page.getByRole("spinbutton", { name: "Limit" }).fill("1");
  await page.keyboard.press("Enter");
  await expect(page.locator(".counts")).toHaveText("1 most central of 2 nodes · 0 edges");
});

test("search, neighbourhoods, zoom, theme and export, mostly by keyboard", async ({ page, repo }) => {
  await page.goto(await repo.write(SHOP).serve());
  await shows(page, FILES);
  const before = await picture(page);
  await press(page, "Zoom in");
  expect((await picture(page)).dots["shop/cart.py"]?.r).toBeGreaterThan(before.dots["shop/cart.py"]?.r ?? 0);
  await press(page, "Fit");
  expect((await picture(page)).dots).toEqual(before.dots);
  await page.keyboard.press("t");
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  expect((await picture(page)).dots["shop/cart.py"]?.fill).not.toBe(before.dots["shop/cart.py"]?.fill);
  const png = await exported(page, "PNG");
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 2 * (1280 - 248)]);

  await page.getByRole("button", { name: "Fit" }).focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  await expect(page).toHaveURL(/node=/);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/path=/);
  await page.goBack();
  await press(page, "Open");
  await expect(page).toHaveURL(/path=/);
  await page.keyboard.press("/");
  await page.keyboard.type("books one");
  await page.keyboard.press("Enter");
  await shows(page, [RESERVE, SLOT, "shop/cart.py"]);
  expect((await picture(page)).dots[RESERVE]?.x).toBeCloseTo((1280 - 248 - 350) / 2, -1);
  await page.keyboard.press("n");
  await shows(page, [ADD, RESERVE]);
  await press(page.getByRole("group", { name: "Depth" }), "2");
  await shows(page, [ADD, RESERVE, CART, "app/main.checkout"]);
  await page.getByRole("combobox", { name: "Direction" }).selectOption("out");
  await shows(page, [RESERVE]);
});

test("a save shows what changed and what broke, and moves nothing", async ({ page, repo }) => {
  await page.goto(await repo.write(SHOP).commit().serve());
  await shows(page, FILES);
  const before = await picture(page);
  repo.write({ "shop/stock.py": STOCK.replace("reserve(sku)", "reserve(sku, count)") });
  await expect(page.getByRole("region", { name: "Recent changes" })).toContainText(
    /shop\/stock.py.*1 warning raised/,
  );
  repo.write({ "shop/price.py": "def price():\n    return 1\n" });
  await shows(page, [...FILES, "shop/price.py"]);
  const after = await picture(page);
  expect(after.dots).toMatchObject(before.dots);
  expect(after.rings.sort()).toEqual([FRESH, ALARM]);

  const overlays = page.getByRole("region", { name: "Overlays" });
  await press(page, "Uncommitted changes");
  await expect(overlays).toContainText("shop/cart.py");
  await press(page, "Warnings 1");
  await overlays.getByRole("button", { name: "shop/cart.py:5" }).click();
  await expect(page.locator(".inspector .warning")).toContainText("reserve");
  repo.write({ "shop/stock.py": STOCK });
  await expect(overlays).toContainText("No warnings.");
  await expect(page.locator(".inspector .warning")).toHaveCount(0);
});

test("overlays mark cycles, layer violations and weak spots", async ({ page, repo }) => {
  const layers = [
    { name: "low", paths: ["low/**"], can_import: [] },
    { name: "high", paths: ["high/**"], can_import: ["low"] },
  ];
  const users = Array.from({ length: 12 }, (_, it) => `def use${it}(): core()\n`).join("");
  repo.write({
    ".aracne/config.json": JSON.stringify({ verify: { layers } }),
    "low/a.py": "import high.b\ndef core(): pass\n",
    "high/b.py": `from low.a import core\n${users}`,
    "apart.py": "def alone(): pass\n",
  });
  await page.goto(await repo.serve());
  const cases = {
    Cycles: ["2 files import each other", 2],
    "Layer violations": ["low imports high", 1],
    "Weak spots": ["12 users", 1],
  } as const;
  for (const [overlay, [finding, marked]] of Object.entries(cases)) {
    await press(page, overlay);
    await expect(page.locator(".findings")).toContainText(finding);
    expect((await picture(page)).rings).toEqual(Array(marked).fill(ALARM));
  }
});

test("the rule editor and the settings save what they show", async ({ page, repo }) => {
  await page.goto(`${await repo.write(SHOP).serve()}#view=data_flow&path=stock`);
  await shows(page, [RESERVE]);
  await press(page, "Rules");
  for (const box of await page.getByLabel("Active").all()) await box.uncheck();
  await shows(page, [RESERVE, SLOT]);
  await press(page, "Add a rule");
  const rule = page.getByRole("group", { name: "rule-3" });
  await press(rule, "Favourite");
  await rule.getByLabel("Active").check();
  await shows(page, [RESERVE]);
  const saved = JSON.parse(repo.read(".aracne/optimization_rules.json"));
  expect(saved).toMatchObject([
    { active: false },
    { active: false },
    { id: "rule-3", active: true, favorite: true },
  ]);
  await page.keyboard.press("Escape");

  await press(page, "Settings");
  await page.getByRole("checkbox", { name: "variable" }).check();
  await press(page, "Save");
  await expect(page.locator(".outcome")).toHaveText("Saved.");
  await press(page, "Add Anthropic");
  await page.locator("[type=password]").fill("sk-not-a-real-key");
  await press(page, "Use for descriptions");
  await expect(page.locator(".outcome")).toContainText("arac trust");
  await expect(page.getByPlaceholder("saved")).toHaveValue("");
  const { descriptions } = JSON.parse(repo.read(".aracne/config.json"));
  expect(descriptions).toMatchObject({
    provider: "anthropic",
    kinds: expect.arrayContaining(["variable", "method"]),
  });
});

test("HTML in a name, a path or a description shows as text", async ({ page, repo }) => {
  const html = "<img src=x class=injected>";
  const path = `${html}/${html}.py`;
  await page.goto(await repo.write({ [path]: `def f():\n    """${html} is text."""\n` }).serve());
  await shows(page, [path]);
  expect((await picture(page)).labels.map((it) => it.text).join()).toContain("<img src=x");
  await page.getByRole("combobox", { name: "Search" }).fill("is text");
  await expect(page.getByRole("option", { name: html })).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page.locator(".description")).toHaveText(`${html} is text.`);
  await expect(page.locator(".injected")).toHaveCount(0);
  await press(page, "Code");
  await expect(page.locator(".code")).toContainText(html);
  await expect(page.locator(".injected")).toHaveCount(0);
});

test("an empty repository, a bad configuration and a lost daemon are explained, and mend themselves", async ({
  page,
  repo,
}) => {
  await page.goto(await repo.serve());
  const message = page.locator(".message");
  await expect(message).toContainText("no source files");
  repo.write({ "a.py": "def a(): pass\n" });
  await shows(page, ["a.py"]);
  const complaint = repo.server?.stderr?.toArray();
  repo.run("daemon", "stop");
  await expect(message).toContainText("Lost the daemon");
  expect(`${await complaint}`).toContain("the daemon has stopped");
  await repo
    .write({ ".aracne/config.json": '{"mode": 3}', "b.py": "def b(): pass\n" })
    .serve(new URL(repo.url).host);
  await expect(message).toContainText("Invalid .aracne/config.json: line 1");
  repo.write({ ".aracne/config.json": "{}" });
  await shows(page, ["a.py", "b.py"]);
  await expect(message).toBeHidden();
});

test("without WebGL the page says so, and search still works", async ({ page, repo }) => {
  await page.addInitScript(() => {
    const original = HTMLCanvasElement.prototype.getContext;
    Object.assign(HTMLCanvasElement.prototype, {
      getContext(this: HTMLCanvasElement, kind: string) {
        return kind.includes("webgl") ? null : original.call(this, kind);
      },
    });
  });
  await page.goto(await repo.write(SHOP).serve());
  await expect(page.locator(".message")).toContainText("no WebGL");
  await page.getByRole("combobox", { name: "Search" }).fill("reserve");
  await page.keyboard.press("Enter");
  await expect(page.locator(".description")).toHaveText("Books one unit for an order.");
});

test("on a real project, no label touches another and the edges stay few", async ({ page, repo }) => {
  await page.goto(await repo.copy("gin").serve());
  for (const view of ["Overview", "Data Flow"]) {
    await press(page, view);
    const { dots, labels, edges } = await picture(page);
    const touching = labels.filter((one) =>
      labels.some(
        (other) =>
          other !== one &&
          one.left < other.right &&
          other.left < one.right &&
          one.top < other.bottom &&
          other.top < one.bottom,
      ),
    );
    expect(touching).toEqual([]);
    expect(labels.length).toBeGreaterThan(35);
    expect(edges).toBeLessThan(2 * Object.keys(dots).length);
  }
  const few = (await picture(page)).edges;
  await page.getByLabel("Draw every edge").check();
  expect((await picture(page)).edges).toBeGreaterThan(1.5 * few);
});
