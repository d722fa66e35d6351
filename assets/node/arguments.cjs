// How each runner's command line is changed: no watching, no snapshot updates, and a reporter added.
const { existsSync } = require('node:fs');
const { join, resolve } = require('node:path');

const here = (name) => join(__dirname, name);

/** `switches` stand alone; `options` take a value. */
function without(args, switches, options = []) {
  return args.filter((arg, index) => {
    const [flag] = arg.split('=');
    if (/^(?:true|false)$/.test(arg) && switches.includes(args[index - 1])) return false;
    return !switches.includes(flag) && !options.includes(flag) && !options.includes(args[index - 1]);
  });
}

/** Adds flags last, where they win, though before any `--`. */
function adding(args, flags) {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return [...args.slice(0, end), ...flags, ...args.slice(end)];
}

function jest(args, { only, traced }) {
  const dropped = ['--watch', '--watchAll', '-u', '--updateSnapshot', '--ci', '--testLocationInResults'];
  const reporters = ['--reporters=default', `--reporters=${here('jest-reporter.cjs')}`];
  // Watchman would list the files where no trace can see.
  const own = ['--ci', '--testLocationInResults', ...reporters, ...(traced ? ['--watchman=false'] : [])];
  const all = adding(without(args, dropped), own);
  if (!only) return all;
  const files = only.files.map((file) => file.replace(/[^\w/-]/g, '.'));
  return [...files, ...narrowed(all, only, ['--coverage', '--collectCoverage'], '--coverage=false')];
}

function vitest(args, { only }) {
  const rest = ['run', 'watch', 'dev'].includes(args[0]) ? args.slice(1) : args;
  const kept = without(rest, ['--watch', '-w', '--run', '--ui', '-u', '--update']);
  const all = adding(kept, ['--run', '--reporter=default', `--reporter=${here('vitest-reporter.mjs')}`]);
  if (!only) return all;
  return [
    ...only.files,
    ...narrowed(all, only, ['--coverage', '--coverage.enabled'], '--coverage.enabled=false'),
  ];
}

/** A few tests cannot meet the whole suite's coverage threshold, so coverage goes off. */
function narrowed(args, { pattern }, coverageOn, coverageOff) {
  const filter = pattern ? [`--testNamePattern=${pattern}`] : [];
  return adding(without(withoutFilters(args), coverageOn, pattern ? ['-t', '--testNamePattern'] : []), [
    coverageOff,
    ...filter,
  ]);
}

/** A file runs if any filter matches it. A word that may be a flag's value stays. */
function withoutFilters(args) {
  let mayBeValue = false;
  return args.filter((arg) => {
    if (arg.startsWith('-'))
      mayBeValue = !arg.includes('=') && !/^--(?:run|runInBand|coverage|verbose|silent)$/.test(arg);
    return arg.startsWith('-') || mayBeValue || /^(?:true|false|related)$/.test(arg);
  });
}

function mocha(args, { only }, major) {
  const filters = args.some((arg) => /^(?:-[gfi]|--f?grep|--invert)(?:=|$)/.test(arg));
  return adding(without(args, ['--watch', '-w'], ['--reporter', '-R']), [
    // One word each: a .mocharc that reads the command line would take a lone value for a spec.
    `--reporter=${here('mocha-reporter.cjs')}`,
    ...(major >= 4 ? ['--forbid-only'] : []),
    ...(major >= 6 ? ['--no-watch'] : []),
    ...(only?.pattern && !filters ? [`--grep=(?:${only.pattern})`] : []),
  ]);
}

function ava(args) {
  return without(args, ['--watch', '-w', '--update-snapshots', '-u']);
}

function nodeTest(args, { only, traced }) {
  if (only) process.env.B3UBOT_ONLY = join(process.env.B3UBOT_RESULTS, '../../plan.json');
  if (args.some((arg) => /^--test-coverage-(?:lines|branches|functions)/.test(arg)))
    existsSync('/b3ubot-trace/whole');
  const dropped = ['--watch', '--test-update-snapshots'];
  return [
    ...['--test-reporter=spec', `--test-reporter=${here('node-test-reporter.cjs')}`],
    ...['--test-reporter-destination=stdout', '--test-reporter-destination=stderr'],
    `--require=${here('node-test-exit.cjs')}`,
    ...(traced ? [`--require=${here('observe.cjs')}`] : []),
    ...(only?.pattern ? [`--test-name-pattern=${only.pattern}`] : []),
    ...without(only ? withFiles(args, only.files) : args, dropped, [
      '--test-reporter',
      '--test-reporter-destination',
    ]),
  ];
}

/** Puts these files in place of those that the command names. A folder or a pattern stays, since it may hold more. */
function withFiles(args, files) {
  const lastFlag = args.findLastIndex((arg) => arg.startsWith('-'));
  const mayTakeValue = args[lastFlag] !== '--test' && !args[lastFlag]?.includes('=');
  const flags = args.slice(0, lastFlag + (mayTakeValue ? 2 : 1));
  const named = args.slice(flags.length).map((arg) => resolve(arg));
  const searches = lastFlag === args.length - 1;
  return searches || files.every((file) => named.includes(file)) ? [...flags, ...files] : args;
}

module.exports = { jest, vitest, mocha, ava, node_test: nodeTest };
