// AVA takes no reporter, and its TAP names no files, so this listens to the events that its own reporters get.
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { writeEnd, writeResult } = require('./results.cjs');

const CRASHES = [
  'uncaught-exception',
  'unhandled-rejection',
  'internal-error',
  'process-exit',
  'worker-failed',
  'missing-ava-import',
];
const crashed = new Set();

function describe({ err, type }) {
  if (!err) return type;
  const values = (err.formattedDetails ?? err.values ?? []).map(
    ({ label, formatted }) => `${label}\n${formatted}`,
  );
  const frames = String(err.stack ?? '').match(/^\s+at .*/gm) ?? [];
  const place = err.source ? [`    at ${err.source.file}:${err.source.line}`] : [];
  return [
    `${err.name ?? 'Error'}: ${err.message ?? err.formattedError}`,
    ...values,
    ...place,
    ...frames,
  ].join('\n');
}

function record(event) {
  const { type, testFile: file, title } = event;
  const test = { file, titles: [title] };
  if (type === 'selected-test' && (event.skip || event.todo)) writeResult({ ...test, status: 'skipped' });
  if (type === 'test-passed') writeResult({ ...test, status: event.knownFailing ? 'skipped' : 'passed' });
  if (type === 'test-failed' || type === 'hook-failed')
    writeResult({ ...test, status: 'failed', failure: describe(event) });
  if (type === 'timeout')
    writeResult({ titles: [], status: 'failed', failure: 'AVA timed out, with tests still pending' });

  if (!CRASHES.includes(type) || crashed.has(file)) return;
  crashed.add(file);
  writeResult({ file, titles: [], status: 'failed', unloaded: true, failure: describe(event) });
}

/** As after a hook that failed, a timeout, or `failFast`. */
function leftTestsOut({ remainingTests, files, finishedWorkers, failedWorkers }) {
  return remainingTests > 0 || finishedWorkers + failedWorkers < files;
}

/** Tests run in workers, so none of them can end this process early. */
module.exports = async function listen(entry) {
  const folder = entry.replace(/(?:\/entrypoints)?\/cli\.m?js$/, '');
  const { prototype } = (await import(pathToFileURL(join(folder, 'lib/run-status.js')))).default;
  const { emitStateChange } = prototype;
  let stats;
  prototype.emitStateChange = function (event) {
    stats = this.stats;
    record(event);
    return emitStateChange.call(this, event);
  };
  process.on('exit', () => writeEnd({ bailed: stats && leftTestsOut(stats) }));
};
