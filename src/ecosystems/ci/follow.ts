import { posix } from 'node:path';
import type { CiCall, CiCommand, CiPlace, Role, TaskCall } from './command.ts';
import { CHECKOUT, COMPUTED, findAbove, parseArguments, resolveIn, SECRET, UNKNOWN } from './command.ts';
import { createCommand, isInside, isSafeRole, ScriptFollower, toAdvisory } from './follow-shell.ts';
import { findPurpose, findRole, inspectCode } from './own-code.ts';
import { followJust } from './tasks/just.ts';
import { followMake } from './tasks/make.ts';
import { followNox } from './tasks/nox.ts';
import { PACKAGE_RUNNERS } from './tasks/packages.ts';
import { followPreCommit } from './tasks/pre-commit.ts';
import { PYTHON_RUNNERS } from './tasks/python-scripts.ts';
import { followRake } from './tasks/rake.ts';
import { followTox } from './tasks/tox.ts';
import type { Classified } from './tools.ts';
import { classify } from './tools.ts';
import type { Expanded } from './words.ts';
import { followScriptFile, WRAPPERS } from './wrappers.ts';

const INTERPRETER = /^(?:node|tsx|ts-node|jiti|esno|zx|vite-node|bun|deno|python3|ruby|php|go)$/;
const INTERPRETER_OPTIONS = /^(?:-[rWXI]|--(?:require|import|loader|conditions|env-file|tsconfig|tags))$/;
const INLINE_CODE = /^(?:-[A-Z]*[ecp]|--eval|--print)$/;
const SHELL_SCRIPT = /^#!.*\b(?:ba|da)?sh\b/;
/** A program in such a folder was installed there, and is looked up like any other. */
const INSTALLED = /(?:^|\/)(?:\.bin|(?<!vendor\/)bin)\/([^/]+)$/;
const FOLLOWERS = new Map(
  Object.entries({
    ...WRAPPERS,
    ...PACKAGE_RUNNERS,
    ...PYTHON_RUNNERS,
    make: followMake,
    gmake: followMake,
    just: followJust,
    tox: followTox,
    nox: followNox,
    'pre-commit': followPreCommit,
    prek: followPreCommit,
    rake: followRake,
  }),
);
const DEEPEST = 24;
const MOST_COMMANDS = 20_000;

interface Trail {
  tasks: TaskCall[];
  depth: number;
  isHook?: boolean;
  launcher?: string[];
}

/** Finds the commands that a CI step comes down to, through every wrapper, task runner and script. Nothing is run. */
export class CommandFinder {
  #followed = 0;

  find(call: CiCall, place: CiPlace): CiCommand[] {
    this.#followed = 0;
    return this.#call(call, place, { tasks: [], depth: 0 });
  }

  #call(call: CiCall, outer: CiPlace, from: Trail, globs: string[] = []): CiCommand[] {
    const place = { tree: outer.tree, cwd: call.cwd ?? outer.cwd, env: { ...outer.env, ...call.env } };
    const { run, task, hook, calls } = call;
    const shown = typeof run === 'string' ? [run] : run;
    if (from.depth > DEEPEST || ++this.#followed > MOST_COMMANDS)
      return [createCommand('unresolved', shown, place)];
    // Not even the tests of a task that publishes are run: they may be of what it has just published.
    if (task && findPurpose(task.name) === 'publishes' && !hook)
      return [
        { ...createCommand('publishes', calls ? [task.name] : shown, place), tasks: [...from.tasks, task] },
      ];

    const tasks = task ? [...from.tasks, task] : from.tasks;
    const trail = {
      tasks,
      depth: from.depth + 1,
      isHook: hook !== undefined || (from.isHook && !task),
      launcher: call.launcher ?? from.launcher,
    };
    let found: CiCommand[];
    if (calls) found = calls.flatMap((inner) => this.#call(inner, place, trail));
    else if (typeof run !== 'string')
      found = this.#words({ words: run, globs: globs.filter((glob) => run.includes(glob)) }, place, trail);
    else {
      const shell = { ...place, locals: {}, functions: {}, parameters: call.parameters ?? [] };
      found = new ScriptFollower((expanded, at) => this.#words(expanded, at, trail)).script(run, shell);
    }
    if (hook) found = asHook(found, shown, hook, { ...createCommand('rewrites', [], place), tasks });
    return found.map((command) => ({
      ...(call.isAdvisory ? toAdvisory(command) : command),
      tasks: command.tasks.length > 0 ? command.tasks : tasks,
      isUnwrapped: command.isUnwrapped || (from.depth > 0 && !call.isTransparent) || hook !== undefined,
    }));
  }

  #words({ words, globs }: Expanded, place: CiPlace, trail: Trail): CiCommand[] {
    const [given = '', ...args] = words.map((word) =>
      word.includes(CHECKOUT)
        ? word.replaceAll(CHECKOUT, posix.relative(posix.join(CHECKOUT, place.cwd), CHECKOUT) || '.')
        : word,
    );
    const ownFile = given.includes('/') ? place.tree.read(resolveIn(place.cwd, given)) : undefined;
    const isLauncher =
      /(?:^|\/)(?:gradlew|mvnw|manage\.py)$|^(?:\.\/)?bin\/(?:rails|rake|rspec|rubocop)$/.test(given);
    const program = (ownFile === undefined ? (INSTALLED.exec(given)?.[1] ?? given) : given).replace(
      /^(?:python|pypy)[\d.]*$/,
      'python3',
    );
    const argv = [program, ...args];
    const create = (role: Role): CiCommand => ({
      ...createCommand(role, argv, place),
      globs,
      tasks: trail.tasks,
    });
    if (/[\uE000\uE001]/.test(program)) return [create('unresolved')];

    const isOwn = ownFile !== undefined && !isLauncher;
    const isShellScript =
      isOwn && (SHELL_SCRIPT.test(ownFile) || (!ownFile.startsWith('#!') && !/\.(?!sh$)\w+$/.test(given)));
    const calls = (isShellScript ? followScriptFile : FOLLOWERS.get(program))?.(argv, place);
    if (calls) return calls.flatMap((call) => this.#call(call, place, trail, globs));

    const known = isOwn ? undefined : classify(argv, trail);
    const command = known
      ? {
          ...create(known.role),
          ...withLauncher(known, trail.launcher),
          lockfile: findFrozenLockfile(argv, place),
        }
      : this.#ownCode(create('unknown'), place, trail);
    if (!isSafeRole(command.role) || command.role === 'inert') return [command];
    if ([...argv, place.cwd].join().includes(UNKNOWN))
      return [{ ...command, role: argv.join().includes(SECRET) ? 'secret' : 'unresolved' }];
    return [staysInside(command) ? command : { ...command, role: 'unknown' }];
  }

  /** A script of the project's own is a check only if its name says so, and its text gives no cause for alarm. */
  #ownCode(command: CiCommand, place: CiPlace, trail: Trail): CiCommand {
    const code = findCode(command.argv, place);
    if (!code) return findPurpose(command.name) === 'publishes' ? { ...command, role: 'publishes' } : command;
    const named = findRole(code.name, trail.tasks);
    const { alarm, commands } = inspectCode(place.tree, code.text, code.folder);
    const started = commands.flatMap((run) =>
      this.#call({ run }, place, { ...trail, depth: Math.max(trail.depth, DEEPEST - 8) }),
    );
    const inner = started.find(({ role }) => role === 'publishes' || role === 'installs')?.role;
    const told = command.argv
      .slice(1)
      .map(findPurpose)
      .find((purpose) => purpose === 'publishes');
    const isChecking = named === 'rewrites' && command.argv.some((word) => /^--(?:check|verify)$/.test(word));
    const role = named === 'publishes' ? named : (told ?? alarm ?? inner ?? (isChecking ? 'lint' : named));
    const [program = ''] = command.argv;
    const needs = program.includes('/') ? {} : { [program]: `install ${program}, or put it on PATH` };
    const name = (findPurpose(code.name) ? code.name : (trail.tasks.at(-1)?.name ?? code.name)) || 'script';
    return {
      ...command,
      role,
      name,
      needs,
      isOpaque: true,
      argv: [...(trail.launcher ?? []), ...command.argv],
    };
  }
}

function withLauncher(known: Classified, launcher: readonly string[] = []): Classified {
  const [program] = launcher;
  if (!program) return known;
  const needs = { [program]: 'gem install bundler' };
  return {
    ...known,
    needs,
    argv: [...launcher, ...known.argv],
    fix: known.fix && [...launcher, ...known.fix],
  };
}

/** A hook is given its files, for which its last word stands, and fails if it changes one. */
function asHook(
  found: readonly CiCommand[],
  entry: readonly string[],
  { files, repo }: NonNullable<CiCall['hook']>,
  blank: CiCommand,
): CiCommand[] {
  const withoutFiles = (words: readonly string[]): string[] => words.filter((word) => word !== COMPUTED);
  const isScript = found.length !== 1 || found.some(({ argv }) => argv[0] === 'bash');
  const isWhole =
    files && isScript && found.every(({ role, isUnwrapped }) => isSafeRole(role) && !isUnwrapped);
  const commands = isWhole ? [{ ...blank, argv: [...entry], isOpaque: true }] : found;
  const given = commands.map((command): CiCommand => {
    const { argv, fix, builtIn, role, isOpaque } = command;
    const isLost = !isWhole && isSafeRole(role) && withoutFiles(argv).join().includes(COMPUTED);
    return {
      ...command,
      role: isLost ? 'unresolved' : isOpaque && isSafeRole(role) ? 'rewrites' : role,
      argv: withoutFiles(argv),
      fix: fix && withoutFiles(fix),
      builtIn: builtIn && { ...builtIn, args: withoutFiles(builtIn.args) },
      files: argv.includes(COMPUTED) ? files : undefined,
      isHook: true,
      repo,
    };
  });
  const diff: CiCommand = { ...blank, role: 'diff', argv: ['git', 'diff', '--exit-code'], isHook: true };
  return given.some(({ role }) => role === 'rewrites') ? [...given, diff] : given;
}

function staysInside({ role, argv, cwd, builtIn }: CiCommand): boolean {
  if (builtIn?.use === 'ctest') return true;
  const paths = argv
    .slice(1)
    .map((word) => word.replace(/^-[\w-]+=/, ''))
    .filter((word) => !/^\/(?:dev|ci\/files)\//.test(word));
  const mayWrite = role === 'files' || role === 'build' || role === 'rewrites' || role === 'script';
  const isLoose = (path: string): boolean =>
    (role === 'files' || /^(?:~|\.\.|\/(?!.*[\s;]))/.test(path)) && !isInside(path, cwd);
  return isInside('.', cwd) && !(mayWrite && paths.some(isLoose));
}

/** The code that a command line starts, if it is the project's own. */
function findCode(
  [program = '', ...args]: readonly string[],
  place: CiPlace,
): { name: string; text: string; folder: string } | undefined {
  const isInterpreted = INTERPRETER.test(program);
  const inline = isInterpreted ? args.findIndex((word) => INLINE_CODE.test(word)) : -1;
  const operands = parseArguments(args, INTERPRETER_OPTIONS).operands.filter((word) => word !== 'run');
  if (inline >= 0 && args[inline + 1] === operands[0])
    return { name: '', text: operands[0] ?? '', folder: place.cwd };

  const target = isInterpreted ? operands[0] : program.includes('/') ? program : undefined;
  if (target === undefined || (program === 'go' && args[0] !== 'run')) return undefined;
  const stem = resolveIn(place.cwd, args.includes('-m') ? target.replaceAll('.', '/') : target);
  const files = place.tree.paths.filter(
    (path) =>
      path.startsWith(stem) &&
      /^(?:|\.(?:[cm]?[jt]s|py)|\/(?:index\.[jt]s|__main__\.py|[^/]+\.go))$/.test(path.slice(stem.length)),
  );
  if (!files[0]) return undefined;
  const base = posix.basename(stem).replace(/\.\w+$/, '');
  const name =
    /^(?:main|index|run)$/.test(base) || findPurpose(base) === undefined
      ? posix.join(posix.basename(posix.dirname(stem)), base)
      : base;
  return {
    name,
    text: files.map((path) => place.tree.read(path)).join('\n'),
    folder: posix.dirname(files[0]),
  };
}

/** The commands that refuse a lockfile which does not fit its manifest. */
const FROZEN_INSTALLS: readonly [RegExp, ...string[]][] = [
  [/^npm (?:.* )?(?:ci|clean-install)\b/, 'npm-shrinkwrap.json', 'package-lock.json'],
  [
    /^pnpm (?:.* )?i(?:nstall)?\b(?!.*(?:--no-frozen-lockfile|--frozen-lockfile[= ]false| -g\b))/,
    'pnpm-lock.yaml',
  ],
  [/^yarn .*--(?:frozen-lockfile|immutable)/, 'yarn.lock'],
  [/^bun (?:ci|i.*--frozen-lockfile)/, 'bun.lock'],
  [/^uv (?:.*--locked|lock .*--check)/, 'uv.lock'],
  [/^poetry (?:install|sync|check|lock .*--check)/, 'poetry.lock'],
  [/^cargo (?!install).*--(?:locked|frozen)/, 'Cargo.lock'],
  [/^composer (?:install|validate)/, 'composer.lock'],
  [/^bundle install .*--(?:deployment|frozen)/, 'Gemfile.lock'],
];

function findFrozenLockfile(argv: readonly string[], place: CiPlace): string | undefined {
  const line = argv.join(' ');
  const [, ...names] = FROZEN_INSTALLS.find(([pattern]) => pattern.test(line)) ?? [];
  const [folder = '.'] = parseArguments(argv, /^(?:-C|--prefix|--cwd|--dir)$/).values(
    /^(?:-C|--prefix|--cwd|--dir)$/,
  );
  const cwd = resolveIn(place.cwd, folder);
  if (!isInside('.', cwd)) return undefined;
  // Yarn 2 and later are immutable in CI without being told.
  const yarn = /^yarn(?: install)?$/.test(line) ? findAbove(place, ['yarn.lock']) : undefined;
  if (yarn && place.tree.read(yarn)?.includes('\n__metadata:')) return yarn;
  return names.length > 0 ? findAbove({ ...place, cwd }, names) : undefined;
}
