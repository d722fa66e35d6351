import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    exclude: ['tests/agents/**', 'tests/soak/**', 'tests/fixtures/**'],
    globalSetup: 'tests/support/build-first.ts',
    // Most tests wait on real processes, so every core takes a worker.
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
