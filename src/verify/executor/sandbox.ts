import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { CheckResult } from '../../core/check-result.ts';
import { NETWORK } from '../../core/config/sandbox.ts';
import { tolerating } from '../../core/errors.ts';
import type { Site } from '../../ecosystems/runner.ts';
import type { Exec } from '../../os/exec.ts';
import { listFolder, packagePath, readText } from '../../os/files.ts';
import type { SandboxPolicy } from '../../os/sandbox/policy.ts';
import { scratchArea } from '../../repo/scratch/area.ts';
import type { Purpose } from '../../session/events.ts';
import {
  allowedPaths,
  cachePaths,
  disposablePaths,
  findCredentials,
  loadSandbox,
  recordPaths,
} from '../../session/sandbox.ts';
import { addingLine, findBlock } from '../verdict/blocked.ts';
import { checkEnvironment } from './environment.ts';
import type { Executor } from './executor.ts';

/** Where a run may write, beside the tree that it is in. */
export interface Place {
  site: Site;
  purpose: Purpose;
  writable: readonly string[];
}

/** Runs of the working tree. Any other is b3ubot's own choice. */
const ASKED_FOR: readonly Purpose[] = ['run', 'rerun', 'fix'];

const SERVICE_URL =
  /\b(?!file:|sqlite)[a-z][a-z\d+.-]*:\/\/[^\s/]|\bpostgres(?:ql)?:\/\/|\bjdbc:(?!h2|sqlite)|\bhost=\w/i;
const SERVICE_VARIABLE =
  /(?:^PG|_)(?:HOSTS?|HOSTNAME|ADDR|ADDRESS|DSN|SOCKET|ENDPOINT|BROKERS|SERVERS?)$|^PG(?:DATABASE|SERVICE|PORT)$/;

/** Runs a check as confined as the settings ask, and says what the sandbox may have kept from it. */
export async function runConfined(
  executor: Executor,
  place: Place,
  run: (exec: Exec) => Promise<CheckResult>,
): Promise<CheckResult> {
  const { sandbox: settings, shell, exec } = executor;
  if (settings.mode === 'off' || (settings.mode === 'auto' && ASKED_FOR.includes(place.purpose)))
    return run(exec);
  const mechanism = await loadSandbox(shell, settings);
  executor.heldBy.set(place.site.check.name, mechanism?.name ?? 'none');
  if (!mechanism) return refuseOldCode(executor, place) ?? run(exec);

  const policy = checkPolicy(executor, place);
  let wasRefused = false;
  const result = await run(async (launch) => {
    const ending = await exec({ ...launch, sandbox: mechanism.confine(policy) });
    wasRefused ||= ending.wasRefused === true;
    return ending;
  });
  const blocked = findBlock(result, { settings, policy, wasRefused });
  if (result.ending === 'unrunnable' && blocked) return { ...result, remedy: blocked.remedy, blocked };
  return { ...result, confined: true, blocked };
}

function checkPolicy(
  { workspace, shell, sandbox: settings }: Executor,
  { site, purpose, writable }: Place,
): SandboxPolicy {
  const allowed = allowedPaths(settings, workspace.root, shell);
  // Only what the person would run themselves may fill the caches that their own runs use.
  const isAskedFor = ASKED_FOR.includes(purpose);
  const cacheHome = shell.XDG_CACHE_HOME || join(shell.HOME ?? homedir(), '.cache');
  if (isAskedFor) tolerating(['EACCES', 'EROFS', 'EEXIST', 'ENOENT'], () => mkdirSync(cacheHome));
  const compiledCode = join(cacheHome, 'b3ubot');
  return {
    writesElsewhere: false,
    writable: [site.root, ...writable, ...allowed, ...(isAskedFor ? cachePaths(shell) : [])],
    readOnly: [workspace.root, ...recordPaths(workspace), packagePath('.'), compiledCode],
    hidden: settings.mode === 'on' ? findCredentials(shell, [workspace.root, ...allowed]) : [],
    disposable: disposablePaths(shell),
    network: settings.network,
    state: join(scratchArea(workspace), isAskedFor ? 'sandbox-runs' : 'sandbox-copies'),
  };
}

/** With no sandbox, nothing would keep old code from a service whose address it is given. */
function refuseOldCode(executor: Executor, { site, purpose }: Place): CheckResult | undefined {
  // A control is the working tree's own code.
  const [name] =
    purpose === 'control' || site.check.tier === 'T0'
      ? []
      : findServiceVariables({ ...executor, env: site.env }, site.check.cwd);
  if (name === undefined) return undefined;
  const blocked = {
    cause: `there is no sandbox here, and old code could reach the service in ${name}`,
    remedy: `see \`b3ubot doctor\` for how to get one, or if old code may reach it, ${addingLine(executor.sandbox, NETWORK)}`,
  };
  return { ending: 'unrunnable', ...blocked, blocked, durationMs: 0, excerpt: '' };
}

/** The variables, passed on or in an env file, that hold the address of a service that old code may not reach. */
export function findServiceVariables({ workspace, env, sandbox }: Executor, cwd = '.'): string[] {
  if (sandbox.network) return [];
  const toolchain = checkEnvironment(env, []);
  const inFiles = [...new Set([workspace.root, join(workspace.root, cwd)])].flatMap((folder) =>
    listFolder(folder)
      .filter(
        (entry) => !entry.isDirectory() && /^\.env(?!.*(example|sample|template|dist))/.test(entry.name),
      )
      .flatMap(({ name }) => [
        ...(tolerating(['EISDIR', 'EACCES'], () => readText(join(folder, name))) ?? '').matchAll(
          /^ *(?:export +)?(\w+) *= *(\S.*)/gm,
        ),
      ])
      .map(([, name = '', value = '']) => [name, value] as const),
  );
  return [...Object.entries(env).filter(([name]) => !(name in toolchain)), ...inFiles].flatMap(
    ([name, value]) => (value !== '' && (SERVICE_URL.test(value) || SERVICE_VARIABLE.test(name)) ? name : []),
  );
}
