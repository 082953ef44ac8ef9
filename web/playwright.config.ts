import { defineConfig } from "@playwright/test";
import { BROWSER } from "./tests/browser.js";

export default defineConfig({
  testDir: "tests",
  reporter: "list",
  workers: 1,
  // Nothing here measures time, so these only end a test that hangs.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  use: {
    actionTimeout: 60_000,
    launchOptions: BROWSER,
    viewport: { width: 1280, height: 720 },
    contextOptions: { reducedMotion: "reduce" },
    colorScheme: "light",
  },
});
