import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Engines that share a core starve each other, so each worker gets half of them.
    maxWorkers: 2,
    env: {
      OFFBOOK_THREADS: process.env.OFFBOOK_THREADS ?? String(Math.max(1, Math.min(4, availableParallelism() >> 1))),
    },
    projects: [
      {
        test: {
          name: 'standalone',
          include: ['test/standalone/*.test.ts'],
          testTimeout: 60_000,
          setupFiles: 'test/support/seed.ts',
        },
      },
      {
        test: {
          name: 'model',
          include: ['test/model/*.test.ts'],
          globalSetup: 'test/support/fetch-model.ts',
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
