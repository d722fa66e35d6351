import { join } from 'node:path';
import { defineCheck } from '../../src/core/check.ts';
import { exec } from '../../src/os/exec.ts';
import { checkEnvironment } from '../../src/verify/executor/environment.ts';
import { runCheck } from '../../src/verify/executor/run-check.ts';
import { temporaryFolder } from './folders.ts';

/** Runs one adapter on a folder, with the real runner. `job` overrides what a pass would hand it. */
export function observeIn(root, adapter, settings = {}, job = {}) {
  const outside = temporaryFolder();
  const check = defineCheck({ name: 'check', tier: 'T1', use: 'command', ...settings });
  const site = { check, root, workspace: root, cwd: join(root, check.cwd) };
  const env = checkEnvironment(process.env, []);
  const files = { changed: [], cache: temporaryFolder(), log: join(outside, 'log') };
  const executor = { exec, allow: [], mask: (text) => text, tmp: outside };
  return runCheck(adapter, { ...site, env, ...files, ...job }, executor);
}

/** `{ id: status }` for each test of an observation. */
export function statuses(observation) {
  return Object.fromEntries(observation.report.tests.map((test) => [test.id, test.status]));
}
