import { defineConfig } from "vite";

// One flat folder of fixed names, which the daemon embeds.
const output = {
  entryFileNames: "[name].js",
  chunkFileNames: "[name].js",
  assetFileNames: "[name][extname]",
};

export default defineConfig({
  build: {
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: "licenses.md" },
    rolldownOptions: { output },
  },
  worker: { format: "es", rolldownOptions: { output } },
});
