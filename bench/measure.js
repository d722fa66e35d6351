import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { FOLDER } from './folder.js';

const LAUNCHER = join(import.meta.dirname, '../bin/b3ubot.cjs');

/** Nothing else is inherited: NODE_EXTRA_CA_CERTS alone can triple Node's start, and so flatter every ratio. */
const ENV = {
  PATH: process.env.PATH,
  HOME: join(FOLDER, 'home'),
  npm_config_update_notifier: 'false',
};

export const BARE_NODE = { argv: [process.execPath, '-e', '0'] };

export function b3ubot(words, nodeFlags = []) {
  return [process.execPath, ...nodeFlags, LAUNCHER, ...words.split(' ')];
}

/** Runs a command once. One that fails, or does not say what it should, ends the benchmark. */
export function run({ argv, cwd, env, input = '', before, says = /(?:)/, exits = 0 }) {
  before?.();
  const [program, ...args] = argv;
  const options = { cwd, env: { ...ENV, ...env }, input, encoding: 'utf8', maxBuffer: 2 ** 30 };
  const started = performance.now();
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  const ms = performance.now() - started;
  const output = `${stdout}${stderr}`;
  if ((status === exits || exits === 'anyhow') && says.test(output)) return { ms, output, status };
  throw new Error(`${argv.join(' ')} was to exit ${exits} and say ${says}:\n${error ?? output.slice(-2000)}`);
}

/**
 * The median milliseconds of each command. After a run of each to warm up, every round runs them all in a
 * new order, so that a busy moment weighs on all alike. One that has used its `seconds` sits the rest out.
 */
export function race(commands, { cwd, rounds, seconds = Number.POSITIVE_INFINITY }) {
  const entrants = Object.entries(commands).map(([name, command]) => ({ name, cwd, ...command, times: [] }));
  for (const entrant of entrants) run({ ...entrant, says: undefined });
  for (let round = 0; round < rounds; round++) {
    const fresh = entrants.filter(({ times }) => sum(times) < seconds * 1000);
    for (const entrant of shuffled(fresh)) entrant.times.push(run(entrant).ms);
  }
  return Object.fromEntries(entrants.map(({ name, times }) => [name, median(times)]));
}

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
}

function shuffled(items) {
  const drawn = items.map((item) => ({ item, lot: Math.random() }));
  return drawn.sort((a, b) => a.lot - b.lot).map(({ item }) => item);
}
