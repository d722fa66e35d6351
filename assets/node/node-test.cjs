// Stands in for `node --test`, whose flags are read before any preloaded module could change them.
const { spawnSync } = require('node:child_process');
const { statSync } = require('node:fs');
const { takeOver } = require('./probe.cjs');

const MOST_TRIES = 4;

const args = takeOver('node_test', process.argv.slice(2));
const searches = args.every((arg) => arg.startsWith('-'));
const reported = () => statSync(process.env.B3UBOT_RESULTS).size;

// Node 20 searches `.git` for tests too, and gives up when a lock file there vanishes before its eyes.
function run(triesLeft) {
  const before = reported();
  const ending = spawnSync(process.execPath, args, { stdio: 'inherit' });
  const gaveUp = searches && ending.status === 1 && reported() === before;
  return gaveUp && triesLeft > 1 ? run(triesLeft - 1) : ending;
}

const { status, signal } = run(MOST_TRIES);
if (signal) process.kill(process.pid, signal);
process.exitCode = status ?? 1;
