import { join } from 'node:path';
import { listFolder, readText } from '../os/files.ts';

export interface Suggestion {
  run: string[];
  report?: string;
}

const SUREFIRE = '**/surefire-reports/TEST-*.xml';
const GRADLE_RESULTS = '**/test-results/test/TEST-*.xml';

/** The first whose file is at the root. Gradle skips tests that it thinks up to date, and writes no report. */
const BY_FILE: readonly [RegExp, Suggestion][] = [
  [/^mvnw$/, { run: ['./mvnw', 'test'], report: SUREFIRE }],
  [/^pom\.xml$/, { run: ['mvn', 'test'], report: SUREFIRE }],
  [/^gradlew$/, { run: ['./gradlew', 'cleanTest', 'test'], report: GRADLE_RESULTS }],
  [/^build\.gradle(\.kts)?$/, { run: ['gradle', 'cleanTest', 'test'], report: GRADLE_RESULTS }],
  [/\.(slnx?|[cf]sproj)$/, { run: ['dotnet', 'test'] }],
  [/^\.rspec$/, { run: ['bundle', 'exec', 'rspec'] }],
  [/^Rakefile$/, { run: ['bundle', 'exec', 'rake', 'test'] }],
  [/^deno\.jsonc?$/, { run: ['deno', 'test'] }],
];

/** What probably runs the tests of a project where nothing was detected. It is shown, and never run unasked. */
export function suggestedCommand(root: string): Suggestion {
  const files = listFolder(root);
  const known = BY_FILE.find(([pattern]) => files.some(({ name }) => pattern.test(name)));
  if (known) return known[1];
  const makefile = readText(join(root, 'Makefile')) ?? '';
  const target = ['test', 'tests', 'check'].find((name) => new RegExp(`^${name} *:`, 'm').test(makefile));
  return { run: ['make', target ?? 'test'] };
}
