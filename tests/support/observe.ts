import { join } from 'node:path';
import { defineCheck } from '../../src/core/check.ts';
import { exec } from '../../src/os/exec.ts';
import { cachePaths, disposablePaths, findCredentials, loadSandbox } from '../../src/session/sandbox.ts';
import { checkEnvironment } from '../../src/verify/executor/environment.ts';
import { runCheck } from '../../src/verify/executor/run-check.ts';
import { temporaryFolder } from './folders.ts';

/** Runs one adapter on a folder, with the real runner. `job` overrides what a pass would hand it. */
export async function observeIn(root, adapter, settings = {}, job = {}) {
  const outside = temporaryFolder();
  const check = defineCheck({ name: 'check', tier: 'T1', use: 'command', ...settings });
  const site = { check, root, workspace: root, cwd: join(root, check.cwd) };
  const env = checkEnvironment(process.env, []);
  const files = { changed: [], cache: temporaryFolder(), begin: () => join(outside, 'log') };
  const writable = [root, outside, job.cache ?? files.cache];
  const sandbox = process.env.B3UBOT_SANDBOX === 'on' ? await confineTo(writable) : undefined;
  const executor = {
    exec: (launch) => exec({ ...launch, sandbox }),
    allow: [],
    mask: (text) => text,
    tmp: outside,
  };
  return runCheck(adapter, { ...site, env, ...files, ...job }, executor);
}

/** As `sandbox: on` confines a check. `B3UBOT_SANDBOX=on npm test` runs every runner so. */
async function confineTo(writable) {
  const mechanism = await loadSandbox(process.env, { mode: 'on' });
  return mechanism.confine({
    writesElsewhere: false,
    writable: [...writable, ...cachePaths(process.env)],
    readOnly: [],
    hidden: findCredentials(process.env, []),
    disposable: disposablePaths(process.env),
    network: false,
    state: temporaryFolder(),
  });
}

/** `{ id: status }` for each test of an observation. */
export function statuses(observation) {
  return Object.fromEntries(observation.report.tests.map((test) => [test.id, test.status]));
}
