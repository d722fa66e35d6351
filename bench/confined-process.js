// Prints the median milliseconds that `exec` takes to run `true`: bare, and under each kind of policy.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { exec } from '../src/os/exec.ts';
import { probeSandbox } from '../src/os/sandbox/probe.ts';
import { disposablePaths, findCredentials } from '../src/session/sandbox.ts';

const ROUNDS = 200;

async function measure(folder) {
  const mechanism = await probeSandbox(process.env);
  if (mechanism.name === 'none') throw new Error(mechanism.cause);
  const env = { PATH: process.env.PATH, HOME: homedir() };
  const closed = {
    ...{ writesElsewhere: false, writable: [folder], readOnly: [], hidden: [], network: false },
    ...{ disposable: disposablePaths(env), state: join(folder, 'sandbox') },
  };
  const sandboxes = {
    bare: undefined,
    'A base run or a replay': mechanism.confine(closed),
    'A check under `on`': mechanism.confine({ ...closed, hidden: findCredentials(env, []) }),
    'A provider': mechanism.confine({
      ...closed,
      writesElsewhere: true,
      network: true,
      readOnly: [env.HOME],
    }),
  };
  const launch = { argv: ['true'], cwd: folder, env, timeoutMs: 10_000, output: join(folder, 'output') };
  const entrants = Object.entries(sandboxes).map(([name, sandbox]) => ({ name, sandbox, times: [] }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { name, sandbox, times } of entrants) {
      const started = performance.now();
      const ending = await exec({ ...launch, sandbox });
      if (ending.code !== 0) throw new Error(`${name}: ${JSON.stringify(ending)}`);
      times.push(performance.now() - started);
    }
  }
  return Object.fromEntries(
    entrants.map(({ name, times }) => [name, times.sort((a, b) => a - b)[ROUNDS / 2]]),
  );
}

measure(process.cwd()).then((medians) => console.log(JSON.stringify(medians)));
