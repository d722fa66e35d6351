import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** The crash sweep takes minutes. Started last, it would leave the other cores idle. */
class SweepFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSweep = ({ moduleId }: TestSpecification) => Number(moduleId.endsWith('faults/sweep.test.ts'));
    return (await super.sort(files)).toSorted((a, b) => isSweep(b) - isSweep(a));
  }
}

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    exclude: ['tests/agents/**', 'tests/soak/**', 'tests/fixtures/**'],
    globalSetup: 'tests/support/build-first.ts',
    // Most tests wait on real processes, so every core takes a worker.
    maxWorkers: '100%',
    sequence: { sequencer: SweepFirst },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
