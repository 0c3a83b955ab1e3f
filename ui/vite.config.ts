import { defineConfig } from "vite";

export default defineConfig({
  // For scripts/dev. The window expects this address, which is devUrl in tauri.conf.json.
  server: { host: "127.0.0.1", port: 1420, strictPort: true },
  build: {
    // The CSP allows no data: URLs.
    assetsInlineLimit: 0,
    // The bundle is read from the program itself, so its size costs no download.
    chunkSizeWarningLimit: 1500,
    reportCompressedSize: false,
    rolldownOptions: {
      // Libraries mark their files "use client" for server rendering, of which there is none here.
      onLog: (level, log, report) => log.code !== "MODULE_LEVEL_DIRECTIVE" && report(level, log),
    },
  },
});
