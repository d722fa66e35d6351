const { resolve } = require('node:path');
const { Transform } = require('node:stream');
const { fileURLToPath } = require('node:url');
const { traceOf, writeEnd, writeResult } = require('./results.cjs');

const LONGEST_STDERR = 8000;

const titles = [];
const stderr = new Map();
const loaded = new Set();

function onEvent({ type, data }) {
  const file = data?.file && (data.file.startsWith('file:') ? fileURLToPath(data.file) : resolve(data.file));
  if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
  if (type === 'test:stderr')
    stderr.set(file, `${stderr.get(file) ?? ''}${data.message}`.slice(-LONGEST_STDERR));
  if (type === 'test:diagnostic' && !file && data.message.startsWith('duration_ms')) writeEnd();
  if (type !== 'test:pass' && type !== 'test:fail') return;

  if (data.nesting > 0 || resolve(data.name) !== file) {
    loaded.add(file);
    writeTest(data, file, [...titles.slice(0, data.nesting), data.name]);
  } else if (type === 'test:fail') {
    // Node lists a file as a test when it crashed, and also when it merely holds no test.
    const failure = stderr.get(file) ?? traceOf(data.details.error);
    writeResult({ file, titles: [], status: 'failed', unloaded: !loaded.has(file), failure });
  }
}

function writeTest({ details: { type, error }, skip, todo, line }, file, titles) {
  const setAside = todo !== undefined || (skip !== undefined && !error);
  const failed = Boolean(error) && !setAside;
  if (type === 'suite' && (!failed || error.failureType === 'subtestsFailed')) return;
  const status = failed ? 'failed' : setAside ? 'skipped' : 'passed';
  const failure = failed ? traceOf(error.cause ?? error) : undefined;
  // Node's name filter reaches a nested test only through its outermost suite.
  writeResult({ file, titles, name: titles[0], status, line, failure });
}

// A generator would lag behind the events, and `--test-force-exit` does not wait for it.
module.exports = new Transform({
  writableObjectMode: true,
  transform(event, _encoding, done) {
    onEvent(event);
    done();
  },
});
