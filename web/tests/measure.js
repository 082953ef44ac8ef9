// Times the map at a URL, for the benchmark's row `map`. Prints JSON.
// Usage: node measure.js URL

import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { BROWSER } from "./browser.js";

const url = process.argv[2] ?? "";
const browser = await chromium.launch(BROWSER);
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
page.setDefaultTimeout(120_000);
let outside = 0;
page.on("request", (request) => {
  if (!request.url().startsWith(url)) outside++;
});

/** Waits for the count-th view, and for the frame after it. @type {(count: number) => Promise<number>} */
async function drawn(count) {
  await page.waitForFunction((it) => performance.getEntriesByName("map drawn").length >= it, count);
  return page.evaluate(async () => {
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
    return performance.now();
  });
}

await page.goto(url, { waitUntil: "commit" });
const first_picture_ms = await drawn(1);

// A timer that should fire every 4 ms is late by as long as the page was blocked.
const watch = await page.evaluateHandle(() => {
  const it = { last: performance.now(), longest: 0 };
  setInterval(() => {
    it.longest = Math.max(it.longest, performance.now() - it.last);
    it.last = performance.now();
  }, 4);
  location.hash = "view=custom&tests=true&limit=3000";
  return it;
});
await drawn(2);
const longest_block_ms = await watch.evaluate((it) => it.longest);
const counts = await page.locator(".counts").textContent();
await browser.close();

let gzipped_bytes = 0;
for (const name of ["", "index.js", "index.css", "icon.svg", "layout.worker.js", "highlight.worker.js"]) {
  const response = await fetch(url + name);
  if (!response.ok) throw new Error(`the page has no file ${name}`);
  gzipped_bytes += gzipSync(await response.arrayBuffer()).length;
}
console.log(JSON.stringify({ first_picture_ms, longest_block_ms, counts, gzipped_bytes, outside }));
