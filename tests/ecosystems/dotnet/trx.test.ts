import { expect, test } from 'vitest';
import { parseTrx } from '../../../src/ecosystems/dotnet/trx.ts';
import { temporaryFolder } from '../../support/folders.ts';

test('a TRX report gives each test by its class, whichever framework named it', () => {
  const root = temporaryFolder({ 'Sum.Tests/SumTests.cs': '' });
  const failure = `<Message>Expected: 4\nActual: 6</Message><StackTrace>at Bad() in ${root}/Sum.Tests/SumTests.cs:line 9</StackTrace>`;
  const definitions = [1, 2, 3].map(
    (id) => `<UnitTest id="${id}"><TestMethod className="A.SumTests"/></UnitTest>`,
  );
  const report = `<TestRun><Results>
    <UnitTestResult testId="1" testName="A.SumTests.Good(n: 1)" outcome="Passed"/>
    <UnitTestResult testId="2" testName="Later" outcome="NotExecuted"/>
    <UnitTestResult testId="3" testName="Bad" outcome="Failed"><Output><ErrorInfo>${failure}</ErrorInfo></Output></UnitTestResult>
    </Results><TestDefinitions>${definitions.join('')}</TestDefinitions><ResultSummary outcome="Failed"/></TestRun>`;

  expect(parseTrx(report, { root, cwd: root })).toMatchObject([
    {
      id: 'A.SumTests::Bad',
      status: 'failed',
      message: 'Expected: 4 Actual: 6',
      file: 'Sum.Tests/SumTests.cs',
      line: 9,
    },
    { id: 'A.SumTests::Good(n: 1)', status: 'passed' },
    { id: 'A.SumTests::Later', status: 'skipped' },
  ]);
  expect(parseTrx(report.slice(0, -20), { root, cwd: root })).toBeUndefined();
});
