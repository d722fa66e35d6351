// Stands in for `node --test`, whose flags are read before any preloaded module could change them.
const { spawnSync } = require('node:child_process');
const { takeOver } = require('./probe.cjs');

const args = takeOver('node_test', process.argv.slice(2));
const { status, signal } = spawnSync(process.execPath, args, { stdio: 'inherit' });
if (signal) process.kill(process.pid, signal);
process.exitCode = status ?? 1;
