import { posix } from 'node:path';
import type { Check } from '../../core/check.ts';
import { builtInTier, defineCheck } from '../../core/check.ts';
import { shellWord } from '../../core/text.ts';
import type { Environment } from '../../os/exec.ts';
import type { CiCommand } from './command.ts';
import { CHECKOUT, quoteWords } from './command.ts';
import type { FoundCheck } from './job-checks.ts';
import { showCommand } from './job-checks.ts';

/** What belongs to CI's machine, only colours the output, or would make a check write. */
const NOT_TAKEN =
  /^(?:CI|(?:GITHUB|GITLAB|RUNNER|CI|PIP|UV|TOX|NOX|COVERAGE|TURBO|NX)_\w+|(?!PYTHON|NODE_)\w*PATH|\w*(?:HOME|ROOT|_DIR|COLORS?)|TERM|SHELL|CC|CXX|GOBIN|TOXENV|RUSTC_WRAPPER|RUSTUP_TOOLCHAIN|\w*(?:UPDATE|INSTALL|DESTRUCTIVE|BLESS|OVERWRITE|PUBLISH|DEPLOY|RELEASE|TOKEN|PROXY|REGISTRY)\w*)$/i;
const FLAKY_ARGUMENT = /[\uE000\uE001]|\/ci\//;

function takeVariables(env: Environment): Environment {
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name, value]) => /^\w+$/.test(name) && !NOT_TAKEN.test(name) && !FLAKY_ARGUMENT.test(value),
    ),
  );
}

/** The runner's own variables, for a piece of shell that uses them. */
function listShellVariables({ argv, env, cwd }: CiCommand): Environment {
  const root = posix.relative(posix.join(CHECKOUT, cwd), CHECKOUT) || '.';
  const used = Object.entries(env).filter(
    ([name, value]) =>
      argv[0] === 'bash' &&
      new RegExp(`\\$\\{?${name.replace(/\W/g, '')}\\b`).test(argv[2] ?? '') &&
      !/[\uE000\uE001]/.test(value),
  );
  return Object.fromEntries(
    used.map(([name, value]) => [
      name,
      value.replace(/^\/ci\/files\/.*/, '/dev/null').replaceAll(CHECKOUT, root),
    ]),
  );
}

function listVariables(command: CiCommand): Environment {
  return { ...takeVariables(command.env), ...listShellVariables(command) };
}

/** Commands as one script that starts in `cwd` with `env`. Only these commands run, and none of their wrappers. */
function toScript(commands: readonly CiCommand[], cwd: string, env: Environment): string {
  const lines = commands.map((command) => {
    const own = Object.entries(listVariables(command)).flatMap(([name, value]) =>
      env[name] === value ? [] : `${name}=${shellWord(value)} `,
    );
    const output = command.output && !command.output.startsWith('/') ? ` > ${shellWord(command.output)}` : '';
    const line = `${own.join('')}${quoteWords(command.argv, command.globs)}${command.files ? ' "$@"' : ''}${output}`;
    const folder = shellWord(posix.relative(posix.join(CHECKOUT, cwd), posix.join(CHECKOUT, command.cwd)));
    return command.cwd === cwd ? line : `(cd ${folder} && PATH="$PWD/node_modules/.bin:$PATH" ${line})`;
  });
  return lines.join('\n');
}

function toArgv(commands: readonly CiCommand[], cwd: string, env: Environment): string[] {
  const [first, second] = commands;
  if (first && !second && !first.output && first.cwd === cwd) return first.argv;
  return ['bash', '-ec', toScript(commands, cwd, env), ...(first?.files ? ['hook'] : [])];
}

export function toCheck({ kind, tool, commands, source, before, lacks }: FoundCheck): Check {
  const [first] = commands;
  const ci = { ...source, kind, lacks };
  if (kind === 'lockfile') {
    const path = first.lockfile ?? '';
    return defineCheck({
      name: tool,
      tier: 'T0',
      use: 'lockfile',
      args: [posix.basename(path)],
      cwd: posix.dirname(path),
      ci: { ...source, kind },
    });
  }
  const builtIn = commands.length === 1 ? first.builtIn : undefined;
  const cwd =
    builtIn?.use === 'ctest' || commands.some((command) => command.cwd !== first.cwd) ? '.' : first.cwd;
  const env = listVariables(first);
  const globs = commands.length === 1 && first.globs.length > 0 ? first.globs : undefined;
  const writers = kind === 'generated' ? commands.slice(0, -1) : [];
  const needsFiles = kind !== 'format' && before.length > 0;
  const common = {
    name: tool.replace(/[^\w.-]+/g, '_').replace(/^[_.]+/, '') || kind,
    cwd,
    env: Object.keys(env).length > 0 ? env : undefined,
    fix: writers.length > 0 ? toArgv(writers, cwd, env) : kind === 'build' ? undefined : first.fix,
  };
  const details = {
    ...ci,
    globs,
    files: first.files,
    repo: first.repo,
    before: needsFiles ? toScript(before, cwd, env) : undefined,
  };
  if (builtIn) {
    const { use, args } = builtIn;
    return defineCheck({
      ...common,
      use,
      args,
      tier: builtInTier(use),
      ci: { ...details, direct: true, command: showCommand(first) },
    });
  }
  const needs = commands.flatMap((command) =>
    Object.entries(command.needs ?? {}).map(([program, install]) => ({ program, install, cwd: command.cwd })),
  );
  return defineCheck({
    ...common,
    use: 'command',
    tier: kind === 'test' ? 'T1' : 'T0',
    run: toArgv(commands, cwd, env),
    isolated:
      ['build', 'generated', 'test'].includes(kind) ||
      first.isOpaque ||
      first.role === 'artifact' ||
      /^(?:mvn|gradle|next|astro|nux)/.test(tool) ||
      undefined,
    ci: { ...details, needs },
  });
}
