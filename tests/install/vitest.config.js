import { defineConfig } from "vitest/config";

// Apart from the other tests, because only scripts/check-install sets the stage for these.
export default defineConfig({
  test: {
    include: ["install/*.test.js"],
    reporters: ["verbose"],
    // They share one display and one notification daemon.
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 60_000,
  },
});
