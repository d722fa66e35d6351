import { posix } from 'node:path';
import type { Environment } from '../../os/exec.ts';
import type { CiCall, Follower } from './command.ts';
import { COMPUTED, parseArguments, readAt, resolveIn } from './command.ts';

const ASSIGNMENT = /^(\w+)=(.*)$/s;
const NO_VALUES = /^$/;
const UV_OPTIONS =
  /^(?:-[pw]|--(?:python|with(?:-editable|-requirements)?|from|spec|(?:only-|no-)?group|(?:no-)?extra|package|project|directory|resolution|index(?:-url)?|env-file|exclude-newer|prerelease))$/;
const COVERAGE_OPTIONS =
  /^(?:-[rxno]|--(?:source|include|omit|rcfile|data-file|context|concurrency|reporter|exclude|lines|branches|functions|statements|reports?-dir|temp-dir|require|src))$/;
/** Modules whose program has another name. Any other is taken to have its own. */
const MODULE_PROGRAMS: Environment = {
  build: 'pyproject-build',
  sphinx: 'sphinx-build',
  'mypy.stubtest': 'stubtest',
  pre_commit: 'pre-commit',
  cogapp: 'cog',
};
const STANDARD_MODULES = ['unittest', 'doctest', 'compileall', 'py_compile'];

/** A wrapper whose command is its first operand after `skipped` others. */
function runsOperands(takesValue: RegExp, { skipped = 0, isTransparent = true } = {}): Follower {
  return ([, ...args]) => {
    const words = parseArguments(args, takesValue, { stopsAtOperand: true }).rest.slice(skipped);
    const start = words.findIndex((word) => !ASSIGNMENT.test(word));
    if (start < 0) return undefined;
    const env = Object.fromEntries(
      words.slice(0, start).map((word) => ASSIGNMENT.exec(word)?.slice(1) ?? []),
    );
    return [{ run: words.slice(start), env, isTransparent }];
  };
}

/** A wrapper that would download its command. Only the copy that is installed already is run. */
function runsPackage(takesValue: RegExp, isTransparent = false): Follower {
  return ([, ...args]) => {
    const { rest, values } = parseArguments(args, takesValue, { stopsAtOperand: true });
    const [script] = values(/^(?:-c|--call)$/);
    if (script) return [{ run: script }];
    const [spec, ...own] = rest;
    if (!spec) return undefined;
    const program = spec.replace(/(?<=.)(?:@|==|\[).*/, '').replace(/^@[^/]+\//, '');
    const mayDownload = values(/^(?:-y|--yes)$/).length > 0;
    return [
      { run: [MODULE_PROGRAMS[program] ?? program, ...own], isTransparent: isTransparent && !mayDownload },
    ];
  };
}

export const followNpx = runsPackage(/^(?:-[pc]|--package|--call)$/, true);
export const followDlx = runsPackage(/^(?:-p|--package)$/);
const followUvx = runsPackage(UV_OPTIONS);

function after(subcommand: string, follow: Follower): Follower {
  return ([program = '', first, ...rest], place) =>
    first === subcommand ? follow([program, ...rest], place) : undefined;
}

const followUv: Follower = ([, ...args], place) => {
  const [subcommand, ...own] = parseArguments(args, UV_OPTIONS, { stopsAtOperand: true }).rest;
  if (subcommand === 'tool') return after('run', followUvx)(['uv', ...own], place);
  if (subcommand !== 'run') return undefined;
  const { rest, values } = parseArguments(own, UV_OPTIONS, { stopsAtOperand: true });
  const [folder = '.'] = parseArguments(args.slice(0, args.length - rest.length), UV_OPTIONS).values(
    /^--directory$/,
  );
  const start =
    values(/^(?:-m|--module)$/).length > 0 ? ['python3', '-m'] : rest[0]?.endsWith('.py') ? ['python3'] : [];
  const lock = values(/^--locked$/).length > 0 ? [{ run: ['uv', 'lock', '--check'] }] : [];
  return [...lock, { run: [...start, ...rest] }].map((call) => ({
    ...call,
    cwd: resolveIn(place.cwd, folder),
  }));
};

const followPython: Follower = ([, ...args], place) => {
  const at = args.findIndex(
    (word, index) => !/^-[IBOEsubWX]+(?![mc]$)/.test(word) && !/^-[WX]$/.test(args[index - 1] ?? ''),
  );
  const [flag = '', module = '', ...rest] = args.slice(at);
  if (!/^-[A-Za-z]*m$/.test(flag)) return undefined;
  if (STANDARD_MODULES.includes(module))
    return at === 0 && flag === '-m'
      ? undefined
      : [{ run: ['python3', '-m', module, ...rest], isTransparent: true }];
  const path = module.replaceAll('.', '/');
  const isOwn = [`${path}.py`, `${path}/__main__.py`].some((file) => readAt(place, file) !== undefined);
  return isOwn ? undefined : [{ run: [MODULE_PROGRAMS[module] ?? module, ...rest], isTransparent: true }];
};

const followCoverage: Follower = ([, subcommand, ...args]) => {
  if (subcommand !== 'run') return undefined;
  const { rest, values } = parseArguments(args, COVERAGE_OPTIONS, { stopsAtOperand: true });
  return [{ run: ['python3', ...(values(/^-m$/).length > 0 ? ['-m'] : []), ...rest] }];
};

const followIstanbul: Follower = (argv, place) => {
  const calls = runsOperands(COVERAGE_OPTIONS)(argv, place);
  if (/^(?:report|check-coverage)$/.test(calls?.[0]?.run[0] ?? 'report')) return undefined;
  const hasFloor = argv.some((word) => /^--(?:check-coverage|100)$/.test(word));
  return [
    ...(calls ?? []),
    ...(hasFloor ? [{ run: [argv[0] ?? '', 'check-coverage'], isTransparent: true }] : []),
  ];
};

/** The files that these would add to the command are for the shell to work out. */
const followXargs: Follower = ([, ...args]) => {
  const { rest } = parseArguments(args, /^-[nPILd]$/, { stopsAtOperand: true });
  return [{ run: [...(rest.length > 0 ? rest : ['echo']), COMPUTED], isTransparent: true }];
};

const followFind: Follower = (argv) => {
  const calls = argv.flatMap((word, at): CiCall[] => {
    if (word === '-delete') return [{ run: ['rm', COMPUTED] }];
    if (!/^-(?:exec|ok)(?:dir)?$/.test(word)) return [];
    const words = argv.slice(at + 1);
    const end = words.findIndex((each) => each === ';' || each === '+');
    return [{ run: [...words.slice(0, end), COMPUTED], isTransparent: true }];
  });
  return calls.length > 0 ? calls : undefined;
};

const followShell: Follower = ([program = '', ...args], place) => {
  const { rest, values } = parseArguments(args, /^-\w*o$/, { stopsAtOperand: true });
  const [first, ...parameters] = rest;
  if (first === undefined || values(/^-n$/).length > 0) return undefined;
  if (values(/^-\w*c$/).length > 0)
    return [{ run: first, parameters: parameters.length > 0 ? parameters : [program], isTransparent: true }];
  return followScriptFile(rest, place);
};

export const followScriptFile: Follower = ([path = '', ...args], place) => {
  const script = place.tree.read(resolveIn(place.cwd, path));
  const task = { name: posix.basename(path).replace(/\.(?:ba)?sh$/, ''), cwd: place.cwd };
  return script === undefined
    ? undefined
    : [{ run: script, task, parameters: [path, ...args], isTransparent: true }];
};

function renames(...start: string[]): Follower {
  return ([, ...args]) => [{ run: [...start, ...args] }];
}

const inEnvironment = after(
  'run',
  runsOperands(/^(?:-[en]|--environment|--name)$/, { isTransparent: false }),
);

/** Programs that only start another command. */
export const WRAPPERS: Record<string, Follower> = {
  env: runsOperands(/^-u$/),
  'cross-env': runsOperands(NO_VALUES),
  exec: runsOperands(NO_VALUES),
  command: (argv, place) =>
    /^-[vV]$/.test(argv[1] ?? '')
      ? renames('which')(argv, place)?.map((call) => ({ ...call, isTransparent: true }))
      : runsOperands(NO_VALUES)(argv, place),
  time: runsOperands(NO_VALUES),
  nice: runsOperands(/^-n$/),
  timeout: runsOperands(/^-[ks]$/, { skipped: 1 }),
  shx: runsOperands(NO_VALUES),
  xargs: followXargs,
  find: followFind,
  sh: followShell,
  bash: followShell,
  npx: followNpx,
  bunx: followDlx,
  pnpx: followDlx,
  c8: followIstanbul,
  nyc: followIstanbul,
  uv: followUv,
  uvx: followUvx,
  pipx: after('run', followUvx),
  poetry: inEnvironment,
  pipenv: inEnvironment,
  conda: inEnvironment,
  python3: followPython,
  coverage: followCoverage,
  'py.test': renames('pytest'),
  richgo: renames('go'),
  gotestsum: (argv) => [{ run: ['go', 'test', ...parseArguments(argv, NO_VALUES).rest] }],
  cargo: ([, first = '', ...rest]) => {
    if (/^\+(?:stable|\d)/.test(first)) return [{ run: ['cargo', ...rest] }];
    return first === 'nextest' &&
      rest[0] === 'run' &&
      rest
        .slice(1)
        .every((word) => /^--(?:workspace|all|locked|no-fail-fast|all-features|all-targets)$/.test(word))
      ? [{ run: ['cargo', 'test', ...rest.slice(1)] }]
      : undefined;
  },
  bundle: after('exec', ([, ...run]) => [{ run, launcher: ['bundle', 'exec'], isTransparent: true }]),
  php: ([, first = '', ...rest]) =>
    first.includes('vendor/bin/') ? [{ run: [first, ...rest], isTransparent: true }] : undefined,
};
