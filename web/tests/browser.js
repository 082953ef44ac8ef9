// The system's Chromium, for the tests and the benchmark. JavaScript, so that Node 20 runs it as it is.

import { execFileSync } from "node:child_process";

/** @type {import("@playwright/test").LaunchOptions} */
export const BROWSER = {
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  // WebGL with no graphics card.
  args: ["--enable-unsafe-swiftshader"],
};
