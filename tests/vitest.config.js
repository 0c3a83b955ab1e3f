import { defineConfig } from "vitest/config";

// Tests wait for conditions, so these limits only matter when something is broken.
const patience = { testTimeout: 120_000, hookTimeout: 60_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: { name: "terminal", include: ["terminal/**/*.test.js"], maxWorkers: 3, ...patience },
      },
      {
        test: {
          name: "window",
          include: ["window/**/*.test.js"],
          // They share one display and one notification daemon.
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          ...patience,
        },
      },
    ],
  },
});
