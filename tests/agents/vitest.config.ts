import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/agents/**/*.test.ts'],
    globalSetup: join(import.meta.dirname, '../support/build-first.ts'),
    reporters: 'verbose',
    maxWorkers: 1,
    testTimeout: 180_000,
  },
});
