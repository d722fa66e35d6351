const { resolve } = require('node:path');
const { fileURLToPath } = require('node:url');
const { traceOf, writeEnd, writeResult } = require('./results.cjs');

const LONGEST_STDERR = 8000;

module.exports = async function* nodeTestReporter(events) {
  const titles = [];
  const stderr = new Map();
  const loaded = new Set();
  for await (const { type, data } of events) {
    const file =
      data?.file && (data.file.startsWith('file:') ? fileURLToPath(data.file) : resolve(data.file));
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (type === 'test:stderr')
      stderr.set(file, `${stderr.get(file) ?? ''}${data.message}`.slice(-LONGEST_STDERR));
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    if (data.nesting > 0 || resolve(data.name) !== file) {
      loaded.add(file);
      writeTest(data, file, [...titles.slice(0, data.nesting), data.name]);
    } else if (type === 'test:fail') {
      // Node lists a file as a test when it crashed, and also when it merely holds no test.
      const failure = stderr.get(file) ?? traceOf(data.details.error);
      writeResult({ file, titles: [], status: 'failed', unloaded: !loaded.has(file), failure });
    }
  }
  writeEnd();
  yield '';
};

function writeTest({ details: { type, error }, skip, todo, line }, file, titles) {
  const setAside = todo !== undefined || (skip !== undefined && !error);
  const failed = Boolean(error) && !setAside;
  if (type === 'suite' && (!failed || error.failureType === 'subtestsFailed')) return;
  const status = failed ? 'failed' : setAside ? 'skipped' : 'passed';
  const failure = failed ? traceOf(error.cause ?? error) : undefined;
  // Node's name filter reaches a nested test only through its outermost suite.
  writeResult({ file, titles, name: titles[0], status, line, failure });
}
