// Loaded into every Node process of a test script. In the one that turns out to be the test runner it
// adds a reporter and steps aside, so wrappers, chains and nested scripts run as the project wrote them.
const { readFileSync, realpathSync } = require('node:fs');
const { basename, delimiter, dirname, join } = require('node:path');

const ENTRIES = {
  jest: /\/jest(?:-cli)?\/bin\/jest\.js$/,
  vitest: /\/vitest\/vitest\.mjs$/,
  mocha: /\/mocha\/bin\/_?mocha(?:\.c?js)?$/,
  ava: /\/ava\/(?:entrypoints\/)?cli\.m?js$/,
  node_test: /\/tsx\/dist\/cli\.m?js$/,
};
const OBSERVED = ['jest', 'vitest', 'node_test'];
const RUNS_NO_TEST = /^(?:--version|--help|--clearCache|--listTests|--showConfig)$/;

const plan = process.env.B3UBOT_PLAN && JSON.parse(readFileSync(process.env.B3UBOT_PLAN, 'utf8'));

function pathWithoutShim() {
  return (process.env.PATH ?? '').split(delimiter).filter((folder) => folder !== dirname(plan.shim));
}

/** Gives the runner's new arguments. Any runner that its tests start in turn is left alone. */
function takeOver(runner, args, major) {
  const { env } = process;
  delete env.B3UBOT_PLAN;
  env.PATH = pathWithoutShim().join(delimiter);
  env.NODE_OPTIONS = env.NODE_OPTIONS?.replaceAll(plan.preload, '').trim() ?? '';
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
  env.B3UBOT_RESULTS = join(plan.results, `${Date.now()}-${process.pid}.jsonl`);
  require('./results.cjs').write({ type: 'start' });
  if (plan.traced && OBSERVED.includes(runner)) require('./observe.cjs').observeRunner(runner, plan.traced);
  // Node reads no flag that comes after a file.
  const flagsFirst = runner === 'node_test' && plan.args.every((arg) => arg.startsWith('-'));
  const all = flagsFirst ? [...plan.args, ...args] : [...args, ...plan.args];
  return require('./arguments.cjs')[runner](all, plan, major);
}

/** Version managers and yarn put a `node` of their own first on the path of a script. */
function keepShimFirst(entry) {
  process.env.PATH = [dirname(plan.shim), ...pathWithoutShim()].join(delimiter);
  if (basename(process.execPath) === 'node') process.env.B3UBOT_NODE = process.execPath;
  if (/^yarn(?:pkg|-[\d.]+)?(?:\.c?js)?$/.test(basename(entry))) process.execPath = plan.shim;
}

function realEntry() {
  try {
    return realpathSync(require.resolve(process.argv[1]));
  } catch {
    return '';
  }
}

function probe() {
  const entry = realEntry();
  const args = process.argv.slice(2);
  const runner = plan.runners.find((name) => ENTRIES[name].test(entry));
  const runsTests =
    runner === 'node_test' ? args.includes('--test') : !args.some((arg) => RUNS_NO_TEST.test(arg));
  if (!runner || !runsTests || (runner === 'vitest' && args[0] === 'bench')) return keepShimFirst(entry);
  const version = runner === 'mocha' ? require(join(entry, '../../package.json')).version : '';
  process.argv.splice(2, Infinity, ...takeOver(runner, args, Number.parseInt(version, 10)));
  if (runner === 'ava') require('./ava-reporter.cjs')(entry);
}

if (plan && require('node:worker_threads').isMainThread) probe();

module.exports = { takeOver };
