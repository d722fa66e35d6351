import { posix } from 'node:path';
import type { Check, ProjectChecks } from '../../core/check.ts';
import { firstAnswer } from '../index.ts';
import { findSuiteScript } from '../javascript/test-runners.ts';
import type { Folder } from '../runner.ts';
import type { CiCommand } from './command.ts';
import { parseTable, resolveIn } from './command.ts';
import type { CommandFinder } from './follow.ts';
import type { FoundCheck, JobChecks, LeftOut } from './job-checks.ts';
import { findJobChecks, GENERATES } from './job-checks.ts';
import { findPurpose } from './own-code.ts';
import { identify, splitSelection, withoutRepeats } from './repeats.ts';
import { toCheck } from './to-check.ts';
import { isCheck } from './tools.ts';

/** A detected suite that runs through a package script, and what that script comes down to. */
interface ScriptedSuite {
  check: Check;
  script: string;
  commands: CiCommand[];
  /** Its commands are run one by one instead, so that none runs twice and none publishes. */
  isSplit: boolean;
  /** CI starts the runner by itself, and never the script. */
  isBypassed: boolean;
}

const LINTER_SETTINGS = /^\s*\[+(?:tool\.)?(?:ruff|mypy|pyright)\b.*/gm;
const TASK_FILE =
  /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|tox\.\w+|noxfile\.py|Makefile|[jJ]ustfile|Pipfile|[^/]*requirements[^/]*(?:\/[^/]+)?\.(?:txt|in)|\.pre-commit-config\.yaml)$/;

/** A detected check keeps its name, and takes CI's flags. CI's other checks are added. */
export function joinChecks(
  tree: Folder,
  detected: readonly Check[],
  jobs: readonly JobChecks[],
  finder: CommandFinder,
): ProjectChecks {
  const inCi = jobs.flatMap(({ candidates }) => candidates);
  const suites = detected.flatMap((check) => readScriptedSuite(check, tree, finder, detected, inCi) ?? []);
  const splits = suites
    .filter(({ isSplit, isBypassed }) => isSplit && !isBypassed)
    .map(({ check: { cwd }, script }) =>
      findJobChecks(
        {
          file: posix.join(cwd, 'package.json'),
          steps: [{ text: `npm run ${script}`, call: { run: ['npm', 'run', script], cwd } }],
        },
        finder,
        tree,
      ),
    );
  const refusals = [...jobs, ...splits].flatMap((job) => job.refusals);
  const whole = suites.filter(({ isSplit }) => !isSplit);
  const findHolder = (command: CiCommand): Check | undefined =>
    whole.find((suite) => holds(suite, command))?.check ??
    detected.find(
      (check) =>
        covers(check, command, tree) ||
        (reachesDown(check, command, tree) && !inCi.some(({ commands: [first] }) => isRunBy(check, first))),
    );

  const all = [...inCi, ...splits.flatMap(({ candidates }) => candidates)];
  const free = withoutRepeats(
    [
      ...all.filter(({ kind, commands }) => kind === 'lockfile' || !commands.every(findHolder)),
      ...keepUnresolved(detected, refusals, whole),
    ],
    tree,
  );
  const taken = new Set<FoundCheck>();
  const kept = detected.flatMap((check): Check[] => {
    const suite = suites.find((each) => each.check === check);
    const isSame = ({ kind, commands: [first, second] }: FoundCheck): boolean =>
      (!second && kind !== 'lockfile' && isRunBy(check, first)) ||
      (suite?.isSplit === true && check.use === 'npm_test' && kind === 'test' && isInScript(suite, first));
    const heir = suite?.isSplit === false ? undefined : free.find(isSame);
    if (heir) taken.add(heir);
    if (heir?.commands[0].argv.length) return [inherit(check, toCheck(heir))];
    const held = all.filter(
      ({ commands: [first], kind }) => kind !== 'lockfile' && findHolder(first) === check,
    );
    if (suite?.isSplit || isLeftOver(check, tree, inCi, refusals)) return [];
    return [
      withOrigin(
        check,
        suite,
        held.find(({ kind, lacks }) => !lacks && (kind === 'test') === (check.tier === 'T1')) ??
          held.find(({ kind }) => kind === 'test') ??
          held[0],
        refusals,
      ),
    ];
  });

  const isRun = ({ found }: LeftOut): boolean =>
    found !== undefined &&
    (findHolder(found) !== undefined || kept.some((check) => !check.ci?.direct && isRunBy(check, found)));
  const notRun = refusals
    .filter((each) => each.reason === 'installs' || !isRun(each))
    .map(({ found: _, ...rest }) => rest);
  const added = free.filter((each) => !taken.has(each)).map(toCheck);
  return {
    checks: nameApart(
      [...kept, ...added].toSorted((a, b) => rank(a) - rank(b)),
      new Set(kept),
    ),
    notRun: [
      ...new Map(notRun.toReversed().map((each) => [`${each.reason} ${each.command}`, each])).values(),
    ].reverse(),
  };
}

function readScriptedSuite(
  check: Check,
  tree: Folder,
  finder: CommandFinder,
  detected: readonly Check[],
  inCi: readonly FoundCheck[],
): ScriptedSuite | undefined {
  const script = findSuiteScript(check, tree);
  if (script === undefined) return undefined;
  const commands = finder.find({ run: ['npm', 'run', script] }, { tree, cwd: check.cwd, env: {} });
  const hasCi = inCi.length > 0;
  const isHarmful = ({ role, name, isOpaque, tasks, argv }: CiCommand): boolean => {
    // A test of the project's own may well speak of deploying, or of installing.
    const isTheSuite =
      isOpaque && tasks.some((task) => task.name === script) && findPurpose(name) !== 'publishes';
    const isFixer = role === 'rewrites' && !isOpaque && name !== check.use && !GENERATES.test(argv.join(' '));
    return isFixer || (!isTheSuite && (role === 'publishes' || role === 'installs'));
  };
  const checkers = commands.filter(({ role }) => isCheck(role) && role !== 'test');
  const repeats = checkers.some((command) => hasCi || detected.some((other) => isRunBy(other, command)));
  const isPlain = commands.every(
    ({ role, isOpaque, name, argv }) =>
      role === 'inert' ||
      (isCheck(role) && !isOpaque && (name !== 'tsc' || argv.includes('--noEmit') || hasCi)),
  );
  const isSplit =
    commands.some(isHarmful) ||
    (repeats && isPlain && commands.some(({ role, builtIn }) => role === 'test' && builtIn));
  const suite = { check, script, commands, isSplit, isBypassed: false };
  const called = inCi.flatMap((found) => found.commands);
  const isBypassed =
    called.some((command) => isRunBy(check, command)) &&
    !called.some((command) => command.role === 'test' && holds(suite, command));
  return isBypassed ? { ...suite, isSplit: true, isBypassed } : suite;
}

function isInScript({ script, check }: ScriptedSuite, { tasks }: CiCommand): boolean {
  return tasks.some(
    ({ name, cwd, isPackageScript }) =>
      isPackageScript && cwd === check.cwd && name.replace(/^(?:pre|post)/, '') === script,
  );
}

function holds(suite: ScriptedSuite, command: CiCommand): boolean {
  return isInScript(suite, command) || suite.commands.some((own) => identify(own) === identify(command));
}

function isRunBy({ use, cwd }: Check, command: CiCommand): boolean {
  return command.builtIn?.use === use && (command.cwd === cwd || use === 'ctest');
}

/** Whether a detected check does this command's work, though not in the same words. */
function covers(check: Check, command: CiCommand, tree: Folder): boolean {
  const use = command.builtIn?.use;
  if (command.isHook && command.tasks.length === 1)
    return (
      use === check.use &&
      check.cwd === '.' &&
      !command.files?.exclude.length &&
      !command.files?.include.length
    );
  if (use === 'unittest' && check.use === 'pytest') return check.cwd === command.cwd;
  if (use !== check.use || check.cwd === command.cwd || check.cwd === '.') return false;
  const { targets } = splitSelection(command, tree);
  return (
    targets.length > 0 &&
    targets.every((target) => `${resolveIn(command.cwd, target)}/`.startsWith(`${check.cwd}/`))
  );
}

/** Whether a check at the root does what CI does in each package. */
function reachesDown({ use, cwd }: Check, { builtIn, cwd: path }: CiCommand, tree: Folder): boolean {
  if (builtIn?.use !== use || cwd !== '.' || path === '.' || builtIn.args.some((arg) => arg.startsWith('-')))
    return false;
  const paths = tree.paths.flatMap((each) =>
    each.startsWith(`${path}/`) ? each.slice(path.length + 1) : [],
  );
  const folder = { paths, read: (file: string): string | undefined => tree.read(`${path}/${file}`) };
  return (
    firstAnswer(({ runners }) => runners?.[builtIn.use])?.covers?.(tree, {
      name: builtIn.use,
      path,
      folder,
    }) === true
  );
}

/** Where CI runs a suite in a way that cannot be worked out, the detected one stays, beside any narrower. */
function keepUnresolved(
  detected: readonly Check[],
  refusals: readonly LeftOut[],
  whole: readonly ScriptedSuite[],
): FoundCheck[] {
  return detected.flatMap((check) => {
    const { found, file = '' } =
      refusals.find(({ reason, found }) => reason === 'unresolved' && found && isRunBy(check, found)) ?? {};
    if (!found?.builtIn || check.tier !== 'T1' || whole.some((suite) => suite.check === check)) return [];
    const command = { ...found, argv: [], builtIn: { ...found.builtIn, args: [] } };
    return {
      kind: 'test',
      tool: check.use,
      commands: [command],
      source: { file, step: '' },
      before: [],
      isVariant: false,
    };
  });
}

function inherit(detected: Check, check: Check): Check {
  // Detection keeps a runner out of the folders that have a suite of their own.
  const kept = detected.args.filter((arg) => arg.startsWith('--ignore='));
  return {
    ...check,
    name: detected.name,
    args: [...check.args, ...kept],
    ci: check.ci && { ...check.ci, isDetected: true },
  };
}

/** A check that stays as it was detected still gets CI's variables, and the arguments that CI hands to its script. */
function withOrigin(
  check: Check,
  suite: ScriptedSuite | undefined,
  found: FoundCheck | undefined,
  refusals: readonly LeftOut[],
): Check {
  if (found) {
    const [command] = found.commands;
    const { env, ci } = toCheck(found);
    const own = suite?.commands.find((each) => isRunBy(check, each))?.builtIn?.args;
    const args =
      own && isRunBy(check, command) ? (command.builtIn?.args.slice(own.length) ?? []) : check.args;
    const setByScript = Object.assign({}, ...(suite?.commands.map((each) => each.env) ?? []));
    const given = Object.entries(env ?? {}).filter(([name]) => !(name in setByScript));
    const before = found.before.some((each) => suite && isInScript(suite, each)) ? undefined : ci?.before;
    const kind = check.tier === 'T1' ? 'test' : found.kind;
    return {
      ...check,
      args,
      env: given.length > 0 ? Object.fromEntries(given) : undefined,
      ci: {
        ...found.source,
        command:
          suite && `${/\b(?:pnpm|yarn|bun)\b/.exec(found.source.step)?.[0] ?? 'npm'} run ${suite.script}`,
        kind,
        before,
        isDetected: true,
      },
    };
  }
  const held = refusals.find(
    ({ reason, found: command }) =>
      /^(?:service|secret)$/.test(reason) &&
      command &&
      (isRunBy(check, command) || (suite && isInScript(suite, command))),
  );
  if (!held) return check;
  const { file, job, step = held.command, reason, detail } = held;
  return { ...check, ci: { file, job, step, kind: 'test', lacks: { reason, detail }, isDetected: true } };
}

/** A linter's settings are no check where CI is known, and neither it nor any task or manifest asks for the linter. */
function isLeftOver(
  { use, cwd }: Check,
  tree: Folder,
  inCi: readonly FoundCheck[],
  refusals: readonly LeftOut[],
): boolean {
  const isKnown =
    inCi.some(({ commands: [first] }) => !first.isHook) &&
    !refusals.some(({ reason, command }) => reason === 'unreadable' || command.includes(use));
  if (
    !isKnown ||
    !['eslint', 'biome', 'oxlint', 'ruff', 'mypy', 'pyright'].includes(use) ||
    inCi.some(({ tool }) => tool.startsWith(use))
  )
    return false;
  const files = tree.paths.filter(
    (path) =>
      TASK_FILE.test(path) &&
      (!path.includes('/') || path.startsWith(`${cwd}/`) || path.startsWith('requirements/')),
  );
  const isLegacy = use === 'eslint' && !tree.paths.some((path) => path.includes('eslint.config.'));
  return !files.some((path) => {
    const text = tree.read(path) ?? '';
    const asked =
      isLegacy && path.endsWith('package.json')
        ? JSON.stringify(parseTable(text, JSON.parse).scripts ?? '')
        : text.replace(LINTER_SETTINGS, '');
    return new RegExp(`\\b${use}\\b`).test(asked);
  });
}

/** The cheap checks come first, since a pass stops at its first failure. */
function rank({ tier, ci }: Check): number {
  if (tier !== 'T0') return 4;
  return ci?.kind === 'lockfile'
    ? 0
    : ci?.kind === 'build' || ci?.kind === 'generated'
      ? 3
      : ci && !ci.isDetected
        ? 2
        : 1;
}

function nameApart(checks: readonly Check[], named: ReadonlySet<Check>): Check[] {
  const names = new Set([...named].map(({ name }) => name));
  return checks.map((check) => {
    if (named.has(check)) return check;
    const place = check.cwd === '.' ? '' : `@${check.cwd}`;
    let name = check.name + place;
    for (let number = 2; names.has(name); number++) name = `${check.name}-${number}${place}`;
    names.add(name);
    return { ...check, name };
  });
}
