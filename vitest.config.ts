import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // llama.cpp takes every core, and two engines at once starve each other.
    fileParallelism: false,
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
