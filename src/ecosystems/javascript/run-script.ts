import { readFileSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { NotInstalledError } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import type { Environment } from '../../os/exec.ts';
import { packagePath, readText } from '../../os/files.ts';
import { findProgram } from '../../os/programs.ts';
import { findUp } from '../paths.ts';
import type { Exit, Job, Site } from '../runner.ts';
import type { PackageJson } from './project.ts';
import { binFolders, findManager, readManifest } from './project.ts';

/** A check runs what is installed: the package manager installs nothing and edits nothing. */
const HANDS_OFF: Environment = { npm_config_update_notifier: 'false', COREPACK_ENABLE_AUTO_PIN: '0' };
const PNPM_HANDS_OFF: Environment = {
  npm_config_verify_deps_before_run: 'false',
  pnpm_config_verify_deps_before_run: 'false',
};
/** Nested scripts inherit these. */
const SHELL_SETTINGS = ['npm_config_script_shell', 'pnpm_config_script_shell', 'YARN_SCRIPT_SHELL'];
const PIPE = /[^|]\|[^|]/;
const SCRIPT_CALL = /(?<=^|[&|;] ?)(?:(?:yarn|bun) run|yarn|run) ([\w:.-]+)(?= *(?:$|[&|;]))/g;

export function managerProgram(site: Site): string {
  const { name } = findManager(site);
  return findProgram(name, [...binFolders(site), site.env.PATH].join(delimiter), site.cwd) ?? name;
}

export function installManager(site: Site): string {
  const { name } = findManager(site);
  return name === 'npm' ? 'install Node.js, with npm' : `npm install --global ${name}`;
}

export function requireManager(site: Site): string {
  const program = managerProgram(site);
  if (program === basename(program))
    throw new NotInstalledError(`${program} is not installed`, installManager(site));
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
  const shell = installScriptShell(job);
  const settings = {
    ...HANDS_OFF,
    ...(name === 'pnpm' && PNPM_HANDS_OFF),
    ...Object.fromEntries(SHELL_SETTINGS.map((setting) => [setting, shell])),
    B3UBOT_SCRIPT_SHELL: readChosenShell(job),
    ...env,
  };
  if (name === 'yarn' && isModernYarn(job)) {
    // It has a shell of its own and no setting for another, and refuses a setting that it does not know.
    const { YARN_SCRIPT_SHELL: _, ...known }: Environment = settings;
    const text = [inlineScripts(readManifest(job.cwd).scripts, script), ...args.map(shellWord)].join(' ');
    const words = PIPE.test(text) ? ['exec', shell, '-c', text] : ['run', script, ...args];
    return job.exec([program, ...words], { env: known });
  }
  if (name === 'bun') {
    // It has no setting for another shell either.
    const { scripts } = readManifest(job.cwd);
    const steps = [`pre${script}`, script, `post${script}`].flatMap((step) => {
      const words = [inlineScripts(scripts, step), ...(step === script ? args.map(shellWord) : [])];
      return scripts[step] ? `( ${words.join(' ')}\n)` : [];
    });
    const text = steps.join(' && ');
    if (PIPE.test(text) || env.B3UBOT_FIRST_ON_PATH) {
      const PATH = [...binFolders(job), env.PATH ?? job.env.PATH].join(delimiter);
      return job.exec(['sh', shell, '-c', text], { env: { ...settings, PATH } });
    }
  }
  const passed = name === 'npm' && args.length > 0 ? ['--', ...args] : args;
  return job.exec([program, 'run', script, ...passed], { env: settings });
}

/** A copy, since an installer need not keep a file executable. */
function installScriptShell({ tmp }: Job): string {
  const path = join(tmp, 'script-shell');
  writeFileSync(path, readFileSync(packagePath('assets/node/script-shell.sh')), { mode: 0o755 });
  return path;
}

/** Only a real shell counts: with `script-shell=/bin/true` every script passes unrun. */
function readChosenShell(site: Site): string {
  const own = ['.npmrc', '.yarnrc', 'pnpm-workspace.yaml'].flatMap((name) => findUp(site, name) ?? []);
  const chosen = [...own, join(site.env.HOME ?? '/', '.npmrc')].map(
    (path) => /^\s*script-?shell[\s=:"']+([^\s"']+)/im.exec(readText(path) ?? '')?.[1],
  );
  return chosen.find((shell) => shell && /^(?:ba|da|z|k)?sh$/.test(basename(shell))) ?? '/bin/sh';
}

function isModernYarn(site: Site): boolean {
  const { folder } = findManager(site);
  if (/^yarn@(?!1\.)/.test(readManifest(folder).packageManager)) return true;
  return /^__metadata:/m.test(readText(join(folder, 'yarn.lock')) ?? '');
}

/** A script's text, with that of each script that it calls with no arguments in place of the call. */
function inlineScripts(
  scripts: PackageJson['scripts'],
  name: string,
  callers: readonly string[] = [],
): string {
  return (scripts[name] ?? '').replace(SCRIPT_CALL, (call, called: string) =>
    Object.hasOwn(scripts, called) && !callers.includes(called)
      ? `( ${inlineScripts(scripts, called, [...callers, name])} )`
      : call,
  );
}
