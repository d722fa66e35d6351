const { realpathSync } = require('node:fs');
const { createRequire } = require('node:module');
const { traceOf, writeEnd, writeResult } = require('./results.cjs');

const exported = createRequire(realpathSync(process.argv[1]))('mocha');
const Mocha = exported.default ?? exported;

/** Mocha gives up at a file that fails to load, and tells no reporter. */
function reportLoadErrors(method) {
  const load = Mocha.prototype[method];
  if (!load) return;
  Mocha.prototype[method] = function (...args) {
    let file;
    this.suite.on('pre-require', (_context, loading) => {
      file = loading ?? file;
    });
    const report = (error) => {
      writeResult({ file, titles: [], status: 'failed', unloaded: true, failure: traceOf(error) });
      writeEnd({ bailed: true });
      throw error;
    };
    try {
      return load.apply(this, args)?.catch(report);
    } catch (error) {
      return report(error);
    }
  };
}
reportLoadErrors('loadFiles');
reportLoadErrors('loadFilesAsync');

function resultOf(test, status) {
  const titles = test.titlePath?.() ?? [test.fullTitle()];
  return { file: test.file ?? test.parent?.file, titles, status, whole: test.type === 'hook' };
}

module.exports = function MochaReporter(runner, options) {
  new Mocha.reporters.Spec(runner, options);
  let bailed = false;
  runner.on('pass', (test) => writeResult(resultOf(test, 'passed')));
  runner.on('pending', (test) => writeResult(resultOf(test, 'skipped')));
  runner.on('fail', (test, error) => {
    // A failed hook drops the rest of its suite, and an error outside any file may drop a whole file.
    bailed ||= Boolean(options.bail) || test.type === 'hook' || !resultOf(test).file;
    writeResult({ ...resultOf(test, 'failed'), failure: traceOf(error) });
  });
  runner.on('end', () => writeEnd({ bailed }));
};
