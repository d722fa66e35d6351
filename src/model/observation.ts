import type * as z from 'zod/mini';
import type {
  findingSchema,
  observationSchema,
  reportSchema,
  suspectSchema,
  testResultSchema,
} from './observation-schema.ts';

export type TestResult = z.infer<typeof testResultSchema>;
export type Finding = z.infer<typeof findingSchema>;
export type Suspect = z.infer<typeof suspectSchema>;
export type Report = z.infer<typeof reportSchema>;
export type Observation = z.infer<typeof observationSchema>;
export type FinishedRun = Extract<Observation, { ending: 'finished' }>;

export function testsOf(observation: Observation): TestResult[] {
  return observation.ending === 'finished' && observation.report.kind === 'tests'
    ? observation.report.tests
    : [];
}
