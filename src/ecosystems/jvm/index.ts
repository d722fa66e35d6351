import type { BuiltIn } from '../../core/check.ts';
import { isOwnCommand } from '../../core/check.ts';
import type { CiStep, Ecosystem } from '../ecosystem.ts';
import { toList } from '../parse.ts';
import { GRADLE_BUILDS, gradle, recognizeGradle } from './gradle.ts';
import { maven, recognizeMaven } from './maven.ts';

const SETUP_JAVA: CiStep = {
  uses: 'actions/setup-java@v5',
  with: { distribution: 'temurin', 'java-version': '21' },
};
const JVM_TESTS = {
  role: 'tests',
  tests: ['*{Test,Tests}.{java,kt}'],
  code: ['*.{java,kt,scala,groovy}'],
} as const;

export const jvm: Ecosystem = {
  runners: { maven, gradle },
  recognize([program = '', ...args]) {
    if (/^mvnw?$/.test(program)) return recognizeMaven(args);
    return /^gradlew?$/.test(program) ? recognizeGradle(args) : undefined;
  },
  tools: [
    { ...JVM_TESTS, checks: ['maven'], settings: ['.mvn/{maven.config,jvm.config,extensions.xml}', 'mvnw'] },
    { ...JVM_TESTS, checks: ['gradle'], settings: ['gradlew'] },
  ],
  projects: {
    manifests: ['pom.xml', ...GRADLE_BUILDS],
    seesNested: true,
    ciSteps: (projects) => (projects.length > 0 ? [SETUP_JAVA] : []),
  },
  files: { source: ['*.{java,kt,scala,groovy}'] },
  commands: { allowed: toList('mvn mvnw gradle gradlew java'), interpreters: ['java'] },
  toolchain: {
    variables: toList('JAVA_HOME GRADLE_USER_HOME MAVEN_USER_HOME ANDROID_HOME'),
    homeSettings: ['.m2/settings.xml', '.gradle/gradle.properties'],
    programs: () => ['java'],
  },

  async loadTestSide() {
    const { mergeGradle, mergePom } = await import('./test-settings.ts');
    return {
      findMerger(path, { check }) {
        const runs = (use: BuiltIn): boolean => check.use === use || isOwnCommand(check);
        if (runs('maven') && /(?:^|\/)pom\.xml$/.test(path)) return { merge: mergePom, definesPackage: true };
        return runs('gradle') && /(?:^|\/)build\.gradle(?:\.kts)?$/.test(path)
          ? { merge: mergeGradle }
          : undefined;
      },
      // A package of the product may be called `test`.
      isSourceAmongTests: (path) => /(?:^|\/)src\/main\//.test(path) && !/(?:^|\/)src\/test\//.test(path),
    };
  },
};
