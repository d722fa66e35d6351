const { existsSync } = require('node:fs');
const { traceOf, writeEnd, writeResult } = require('./results.cjs');

module.exports = class JestReporter {
  constructor({ collectCoverage, coverageThreshold }) {
    if (collectCoverage && coverageThreshold) existsSync('/b3ubot-trace/whole');
  }

  onTestResult(_test, { testFilePath: file, testResults, testExecError, failureMessage, displayName }) {
    const project = displayName?.name ?? displayName;
    for (const { ancestorTitles, title, status, failureMessages, location } of testResults) {
      writeResult({
        file,
        project,
        titles: [...ancestorTitles, title],
        status: status === 'passed' || status === 'failed' ? status : 'skipped',
        line: location?.line,
        failure: failureMessages.join('\n'),
      });
    }
    if (!testExecError) return;
    const failure = failureMessage?.replace(/.*Test suite failed to run.*\n/, '') ?? traceOf(testExecError);
    writeResult({ file, project, titles: [], status: 'failed', unloaded: testResults.length === 0, failure });
  }

  onRunComplete(_contexts, { testResults, numTotalTestSuites, numFailedTests }) {
    writeEnd({ bailed: numFailedTests > 0 && testResults.length < numTotalTestSuites });
  }
};
