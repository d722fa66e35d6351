import { basename } from 'node:path';
import { Fault } from '../../../model/problem.ts';
import { readText } from '../../../system/files.ts';
import type { Environment } from '../../../system/process.ts';
import { findProgram } from '../../../system/programs.ts';
import type { Exit, Job, Site } from '../../adapter.ts';
import { findUp, managerOf, scriptPath } from './project.ts';

/** A check runs what is installed: the package manager installs nothing and edits nothing. */
const HANDS_OFF: Environment = { npm_config_update_notifier: 'false', COREPACK_ENABLE_AUTO_PIN: '0' };
const PNPM_HANDS_OFF: Environment = {
  npm_config_verify_deps_before_run: 'false',
  pnpm_config_verify_deps_before_run: 'false',
};

export function managerProgram(site: Site): string {
  const { name } = managerOf(site);
  return findProgram(name, scriptPath(site), site.cwd) ?? name;
}

export function installManager(site: Site): string {
  const { name } = managerOf(site);
  return name === 'npm' ? 'install Node.js, with npm' : `npm install --global ${name}`;
}

export function requireManager(site: Site): string {
  const program = managerProgram(site);
  if (program === basename(program)) throw new Fault(`${program} is not installed`, installManager(site));
  return program;
}

export function runScript(
  job: Job,
  script: string,
  args: readonly string[],
  env: Environment,
): Promise<Exit> {
  const program = requireManager(job);
  const name = basename(program);
  const passed = name === 'npm' && args.length > 0 ? ['--', ...args] : args;
  return job.exec([program, 'run', script, ...passed], {
    env: { ...HANDS_OFF, ...(name === 'pnpm' && PNPM_HANDS_OFF), ...realShell(job), ...env },
  });
}

/** With `script-shell=/bin/true` every script passes unrun. */
function realShell(site: Site): Environment {
  const settings = ['.npmrc', '.yarnrc', 'pnpm-workspace.yaml'].flatMap((name) => findUp(site, name) ?? []);
  const chosen = settings.map(
    (path) => /^\s*script-?shell[\s=:"']+([^\s"']+)/im.exec(readText(path) ?? '')?.[1],
  );
  const isFake = chosen.some((shell) => shell && !/^(?:ba|da|z|k)?sh$/.test(basename(shell)));
  return isFake ? { npm_config_script_shell: '/bin/sh', YARN_SCRIPT_SHELL: '/bin/sh' } : {};
}
