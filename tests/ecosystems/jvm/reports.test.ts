import { expect, test } from 'vitest';
import { gradle } from '../../../src/ecosystems/jvm/gradle.ts';
import { maven } from '../../../src/ecosystems/jvm/maven.ts';
import { temporaryFolder } from '../../support/folders.ts';
import { observeIn } from '../../support/observe.ts';

// The real tools are too slow for here, and run in tests/soak/build-tools.test.ts.
const REPORT = `<testsuite name="a.SumTest">
  <testcase classname="a.SumTest$Inner" name="adds[Sum@1b6d3586]"/>
  <testcase classname="a.SumTest" name="later"><skipped/></testcase>
  <testcase classname="a.SumTest" name="bad"><failure message="no">at a.SumTest.bad(SumTest.java:7)</failure></testcase>
</testsuite>`;
const SOURCES = {
  'core/src/test/java/a/SumTest.java': '',
  'app/src/main/java/App.java': '',
  'report.xml': REPORT,
};

test.each([
  [
    'mvnw',
    maven,
    'core/target/surefire-reports',
    '[ERROR] app/src/main/java/App.java:[3,1] cannot find symbol',
    '[ERROR] Could not resolve dependencies',
  ],
  [
    'gradlew',
    gradle,
    'core/build/test-results/test',
    'app/src/main/java/App.java:3: error: cannot find symbol',
    '> Could not resolve all files',
  ],
])(
  '%s: fresh reports, a module that does not compile, and a dependency that is absent',
  async (wrapper, runner, folder, compileError, unresolved) => {
    const run = (script) =>
      observeIn(
        temporaryFolder({ ...SOURCES, [`${folder}/TEST-old.xml`]: REPORT, [wrapper]: script }),
        runner,
        { use: 'maven' },
      );

    const red = await run(`cp report.xml ${folder}/TEST-a.xml; echo '${compileError}'; exit 1`);
    expect(red.report).toMatchObject({
      bailed: true,
      tests: [
        { id: 'a.SumTest$Inner::adds[Sum]', status: 'passed', file: 'core/src/test/java/a/SumTest.java' },
        { id: 'a.SumTest::later', status: 'skipped' },
        { id: 'a.SumTest::bad', status: 'failed', line: 7 },
        { kind: 'unloaded', file: 'app/src/main/java/App.java', line: 3 },
      ],
    });
    expect((await run('true')).report).toMatchObject({ tests: [], problem: expect.any(String) });
    expect(await run(`echo '${unresolved}'; exit 1`)).toMatchObject({
      ending: 'unrunnable',
      remedy: expect.stringContaining(wrapper),
    });
  },
);
