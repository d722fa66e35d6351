import { isOwnCommand } from '../../core/check.ts';
import type { Ecosystem, Suggestion } from '../ecosystem.ts';
import { toList } from '../parse.ts';

const SUREFIRE = '**/surefire-reports/TEST-*.xml';
const GRADLE_RESULTS = '**/test-results/test/TEST-*.xml';
/** Gradle skips tests that it thinks up to date, and writes no report. */
const SUGGESTIONS: readonly [RegExp, Suggestion][] = [
  [/^mvnw$/, { run: ['./mvnw', 'test'], report: SUREFIRE }],
  [/^pom\.xml$/, { run: ['mvn', 'test'], report: SUREFIRE }],
  [/^gradlew$/, { run: ['./gradlew', 'cleanTest', 'test'], report: GRADLE_RESULTS }],
  [/^build\.gradle(\.kts)?$/, { run: ['gradle', 'cleanTest', 'test'], report: GRADLE_RESULTS }],
];

/** Maven and Gradle run as commands of the project's own, with a JUnit report. */
export const jvm: Ecosystem = {
  tools: [{ role: 'tests', settings: ['.mvn/{maven,jvm}.config'], tests: ['*{Test,Tests}.{java,kt}'] }],
  files: { source: ['*.{java,kt,scala}'] },
  commands: { allowed: toList('mvn mvnw gradle gradlew java'), interpreters: ['java'] },
  toolchain: {
    variables: ['JAVA_HOME'],
    homeSettings: ['.m2/settings.xml', '.gradle/gradle.properties'],
    programs: () => ['java'],
  },
  suggestCommand: ({ paths }) => SUGGESTIONS.find(([file]) => paths.some((path) => file.test(path)))?.[1],

  async loadTestSide() {
    const { mergeGradle, mergePom } = await import('./test-settings.ts');
    return {
      findMerger(path, { check }) {
        if (!isOwnCommand(check)) return undefined;
        if (/(?:^|\/)pom\.xml$/.test(path)) return { merge: mergePom, definesPackage: true };
        return /(?:^|\/)build\.gradle(?:\.kts)?$/.test(path) ? { merge: mergeGradle } : undefined;
      },
    };
  },
};
