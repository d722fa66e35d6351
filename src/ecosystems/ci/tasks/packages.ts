import { posix } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import picomatch from 'picomatch';
import { parse as parseYaml } from 'yaml';
import type { Environment } from '../../../os/exec.ts';
import type { SettingsTable } from '../../parse.ts';
import { isTable, tableAt } from '../../parse.ts';
import type { Folder } from '../../runner.ts';
import type { CiCall, CiPlace, Follower } from '../command.ts';
import {
  asList,
  findAbove,
  matchesPattern,
  parseArguments,
  parseTable,
  quoteWords,
  readAt,
  resolveIn,
  toVariables,
} from '../command.ts';
import { followDlx, followNpx } from '../wrappers.ts';

interface Package {
  cwd: string;
  name: string;
  scripts: Environment;
  dependencies: string[];
  manifest: SettingsTable;
}

const MANAGER_OPTIONS =
  /^(?:-[CFw]|--(?:prefix|cwd|dir|filter|workspace|shell|loglevel|reporter|workspace-concurrency))$/;
const PNPM_OPTIONS = /^(?:-[CF]|--(?:dir|filter|loglevel|reporter|workspace-concurrency))$/;
/** A script of such a name needs `run` in front. */
const OWN_COMMANDS =
  /^(?:i|ci|install|add|remove|update|up|upgrade|link|publish|pack|audit|outdated|dedupe|config|set|rebuild|prune|deploy|version|npm|pm)$/;

function readPackage(tree: Folder, cwd: string): Package {
  const manifest = parseTable(tree.read(posix.join(cwd, 'package.json')), JSON.parse);
  const dependencies = ['dependencies', 'devDependencies'].flatMap((key) =>
    Object.keys(tableAt(manifest, [key])),
  );
  return { cwd, name: String(manifest.name), scripts: toVariables(manifest.scripts), dependencies, manifest };
}

function findPackage(place: CiPlace): Package {
  return readPackage(place.tree, posix.dirname(findAbove(place, ['package.json']) ?? '.'));
}

/** The folders of the packages of the workspace at `root`. */
export function listMemberFolders(tree: Folder, root: string): string[] {
  const { workspaces } = readPackage(tree, root).manifest;
  const patterns = [
    parseTable(tree.read(posix.join(root, 'pnpm-workspace.yaml')), parseYaml).packages,
    isTable(workspaces) ? workspaces.packages : workspaces,
  ]
    .flatMap(asList)
    .map((pattern) => String(pattern).replace(/\/$/, ''))
    .filter(Boolean);
  const ignore = patterns
    .filter((pattern) => pattern.startsWith('!'))
    .map((pattern) => posix.join(root, pattern.slice(1)));
  const isMember = picomatch(
    patterns.filter((pattern) => !pattern.startsWith('!')).map((pattern) => posix.join(root, pattern)),
    { ignore },
  );
  return tree.paths
    .filter((path) => posix.basename(path) === 'package.json' && !path.includes('node_modules/'))
    .map((path) => posix.dirname(path))
    .filter((folder) => folder !== root && isMember(folder));
}

/** The workspace's packages that the filters choose, each after those that it depends on. */
function selectPackages(place: CiPlace, filters: readonly string[]): Package[] {
  const root = posix.dirname(
    findAbove(place, ['pnpm-workspace.yaml']) ?? findAbove(place, ['package.json']) ?? '.',
  );
  const all = listMemberFolders(place.tree, root).map((cwd) => readPackage(place.tree, cwd));
  const matches = ({ name, cwd }: Package, filter: string): boolean => {
    const pattern =
      filter.replace(/^!|^\.\.\.\^?|\^?\.\.\.$|\[.*\]|[{}]/g, '').replace(/^\.\/|\/$/g, '') || '**';
    const names = [name, name.replace(/^@.*\//, ''), posix.relative(root, cwd)];
    return names.some((each) => picomatch.isMatch(each, pattern, { bash: true }));
  };
  const wanted = filters.filter((filter) => !filter.startsWith('!'));
  const isChosen = (member: Package): boolean =>
    (wanted.length === 0 || wanted.some((filter) => matches(member, filter))) &&
    !filters.some((filter) => filter.startsWith('!') && matches(member, filter));

  const seen = new Set<Package>();
  const withDependencies = (member: Package): Package[] => {
    if (seen.has(member)) return [];
    seen.add(member);
    return [
      ...all.filter(({ name }) => member.dependencies.includes(name)).flatMap(withDependencies),
      member,
    ];
  };
  return all.flatMap(withDependencies).filter(isChosen);
}

/** A script with its pre and post scripts, or nothing if the package has no such script. */
function callScript({ scripts, cwd }: Package, name: string, args: readonly string[] = []): CiCall[] {
  if (!Object.hasOwn(scripts, name)) return [];
  return [`pre${name}`, name, `post${name}`].flatMap((part) => {
    const script = scripts[part];
    const run = part === name && args.length > 0 ? `${script} ${quoteWords(args)}` : script;
    return run ? { run, cwd, task: { name: part, cwd, isPackageScript: true }, isTransparent: true } : [];
  });
}

function orNothing(calls: CiCall[]): CiCall[] | undefined {
  return calls.length > 0 ? calls : undefined;
}

const followManager: Follower = ([manager = '', ...args], place) => {
  const takesValue = manager === 'pnpm' ? PNPM_OPTIONS : MANAGER_OPTIONS;
  const leading = (words: readonly string[]): string[] =>
    parseArguments(words, takesValue, { stopsAtOperand: true }).rest;
  const [first = '', ...afterFirst] = leading(args);
  if (manager === 'yarn' && first.startsWith('workspace'))
    return followYarnWorkspaces([first, ...afterFirst], place);
  const isExplicit = first === 'run' || first === 'run-script';
  const [name = '', ...passed] = isExplicit
    ? leading(afterFirst)
    : [first === 't' ? 'test' : first, ...afterFirst];
  // npm takes its options from anywhere before `--`, and the others only from before the script's name.
  const isNpm = manager === 'npm';
  const { values } = parseArguments(isNpm ? args : args.slice(0, args.length - passed.length), takesValue);
  const [folder = '.'] = values(/^(?:-C|--prefix|--cwd|--dir)$/);
  const here = { ...place, cwd: resolveIn(place.cwd, folder) };
  const filters = values(isNpm ? /^(?:-w|--workspace)$/ : /^(?:-F|--filter)$/);
  const fansOut = filters.length > 0 || values(/^(?:-r|--recursive|-ws|--workspaces)$/).length > 0;
  const packages = fansOut ? selectPackages(here, filters) : [findPackage(here)];
  const inEach = (calls: CiCall[] | undefined): CiCall[] | undefined =>
    calls && (fansOut ? packages : [here]).flatMap(({ cwd }) => calls.map((call) => ({ ...call, cwd })));

  if (!isExplicit && name === 'exec')
    return inEach(followNpx([manager, ...passed.filter((word, at) => at !== 1 || word !== '--')], here));
  if (!isExplicit && (name === 'dlx' || name === 'x')) return inEach(followDlx([manager, ...passed], here));
  const isOwn = isNpm
    ? name !== 'test'
    : OWN_COMMANDS.test(name) || (manager === 'bun' && /^(?:test|build)$/.test(name));
  if (name === '' || (!isExplicit && isOwn)) return undefined;

  const own = parseArguments(passed, takesValue);
  const scriptArgs = isNpm
    ? [...own.operands, ...own.rest]
    : passed.filter((word, at) => at > 0 || word !== '--');
  const [, pattern] = /^\/(.+)\/$/.exec(name) ?? [];
  const names = ({ scripts }: Package): string[] =>
    pattern ? Object.keys(scripts).filter((each) => matchesPattern(pattern, each)) : [name];
  const calls = packages.flatMap((member) =>
    names(member).flatMap((each) => callScript(member, each, scriptArgs)),
  );
  if (calls.length > 0 || values(/^--if-present$/).length > 0) return calls;
  if (isNpm || fansOut || /\.[cm]?[jt]sx?$/.test(name)) return undefined;
  return [{ run: [name, ...scriptArgs], cwd: here.cwd, isTransparent: true }];
};

const followYarnWorkspaces: Follower = ([command, first = '', ...args], place) => {
  const { rest, values } = parseArguments(args, /^(?:-j|--(?:jobs|include|exclude|from))$/, {
    stopsAtOperand: true,
  });
  const filters =
    command === 'workspace'
      ? [first]
      : [...values(/^--include$/), ...values(/^--exclude$/).map((name) => `!${name}`)];
  const [name = '', ...passed] = rest[0] === 'run' ? rest.slice(1) : rest;
  return orNothing(selectPackages(place, filters).flatMap((member) => callScript(member, name, passed)));
};

/** A task runner's own cache and its remote side are left out: each package's script is followed. */
function callTasks(
  packages: readonly Package[],
  tasks: readonly string[],
  args: readonly string[],
): CiCall[] | undefined {
  const calls = tasks.flatMap((task) => packages.flatMap((member) => callScript(member, task, args)));
  return orNothing(calls.map((call) => ({ ...call, isTransparent: false })));
}

const followTurbo: Follower = ([, ...args], place) => {
  const { operands, values, rest } = parseArguments(
    args,
    /^(?:-F|--(?:filter|scope|ignore|concurrency|cache-dir|root-turbo-json|output-logs|log-order|env-mode))$/,
  );
  if (/^(?:watch|prune|login|link|daemon|publish|version|exec|bootstrap)$/.test(operands[0] ?? ''))
    return undefined;
  const filters = [...values(/^(?:-F|--filter|--scope)$/), ...values(/^--ignore$/).map((name) => `!${name}`)];
  const tasks = operands.filter((word) => word !== 'run');
  const settings = readAt(place, 'turbo.json') ?? '';
  const rootTasks = tasks.filter((task) => settings.includes(`"//#${task}"`) || task.startsWith('//#'));
  return orNothing([
    ...(callTasks(
      [findPackage(place)],
      rootTasks.map((task) => task.replace('//#', '')),
      rest,
    ) ?? []),
    ...(callTasks(selectPackages(place, filters), tasks, rest) ?? []),
  ]);
};

const followNx: Follower = ([, command = '', ...args], place) => {
  // An option of nx takes every word up to the next option.
  const listed = (option: string): string[] =>
    new RegExp(` (?:${option})[= ]((?:(?! -).)+)`).exec(` ${args.join(' ')}`)?.[1]?.split(/[ ,]/) ?? [];
  const filters = [...listed('-p|--projects?'), ...listed('--exclude').map((name) => `!${name}`)];
  if (command !== 'run-many' && command !== 'affected') {
    const [project = '', ...target] = command === 'run' ? (args[0] ?? '').split(':') : [args[0], command];
    return callTasks(selectPackages(place, [project]), [target.join(':')], []);
  }
  const root = findPackage(place);
  const included = asList(tableAt(root.manifest, ['nx']).includedScripts);
  const members = selectPackages(place, filters);
  return orNothing(
    // A target that no script defines comes from a plugin, and is listed as unknown.
    listed('-t|--targets?').flatMap(
      (target) =>
        callTasks([...(included.includes(target) ? [root] : []), ...members], [target], []) ?? {
          run: ['nx', target],
        },
    ),
  );
};

const followSequence: Follower = ([, ...args], place) => {
  const member = findPackage(place);
  const calls = parseArguments(args, /^--max-parallel$/).operands.flatMap((operand) => {
    const [pattern = '', ...passed] = operand.split(' ').filter((word) => word !== '--');
    const isMatch = picomatch(pattern.replaceAll(':', '/') || ' ');
    return Object.keys(member.scripts)
      .filter((name) => isMatch(name.replaceAll(':', '/')))
      .flatMap((name) => callScript(member, name, passed));
  });
  return orNothing(calls);
};

const followConcurrently: Follower = ([, ...args]) =>
  parseArguments(args, /^(?:-[ncpms]|--(?:names|prefix|prefix-colors|max-processes|success))$/).operands.map(
    (command) => {
      const [, script] = /^(?:npm|pnpm|yarn|bun):(.+)/.exec(command) ?? [];
      return { run: script ? ['run-s', script] : command };
    },
  );

const followDenoTask: Follower = ([, command, name = '', ...args], place) => {
  if (command !== 'task') return undefined;
  const path = findAbove(place, ['deno.json', 'deno.jsonc']) ?? 'deno.json';
  const task = tableAt(parseTable(place.tree.read(path), parseJsonc), ['tasks'])[name];
  if (task === undefined) return orNothing(callScript(findPackage(place), name, args));
  const { command: script = '', dependencies } = isTable(task) ? task : { command: task, dependencies: [] };
  const cwd = posix.dirname(path);
  return [
    ...asList(dependencies).map((other) => ({ run: ['deno', 'task', String(other)] })),
    { run: `${script} ${quoteWords(args)}`, cwd, task: { name, cwd } },
  ];
};

const followComposer: Follower = ([, ...args], place) => {
  const { operands, rest } = parseArguments(args, /^$/);
  const [name = '', ...passed] = [
    ...operands.filter((word, at) => at > 0 || !/^run(?:-script)?$/.test(word)),
    ...rest,
  ];
  if (name === 'exec') return [{ run: [`vendor/bin/${passed[0]}`, ...passed.slice(1)] }];
  const lines = asList(tableAt(parseTable(readAt(place, 'composer.json'), JSON.parse), ['scripts'])[name]);
  return orNothing(
    lines.map((line) => {
      const script = String(line)
        .replace(/^@putenv /, 'export ')
        .replace(/^@(php|composer) /, '$1 ')
        .replace(/^@/, 'composer run ');
      return { run: `${script} ${quoteWords(passed)}`, task: { name, cwd: place.cwd } };
    }),
  );
};

/** A Rakefile is code, so only a default task that just lists others is followed. */
const followRake: Follower = ([, ...args], place) => {
  if (args.some((arg) => arg !== 'default')) return undefined;
  const defaults = [...(readAt(place, 'Rakefile') ?? '').matchAll(/^\s*task[ (]+:?default\b(.*)/gm)];
  const lists = defaults.map(
    ([, rest = '']) => /^(?::|\s*=>)\s*(?:%[iw])?([\w\s:,'"[\]()]+)$/.exec(rest)?.[1],
  );
  if (lists.some((list) => list === undefined || /\bdo\b/.test(list))) return undefined;
  const tasks = lists.join(' ').match(/\w[\w:]*/g) ?? [];
  return orNothing(tasks.map((task) => ({ run: ['rake', task] })));
};

/** Programs that run the scripts of a manifest. */
export const PACKAGE_RUNNERS: Record<string, Follower> = {
  npm: followManager,
  pnpm: followManager,
  yarn: followManager,
  bun: followManager,
  node: ([, flag, name = '', ...args], place) =>
    flag === '--run'
      ? orNothing(
          callScript(findPackage(place), name, args.slice(1)).filter(({ task }) => task?.name === name),
        )
      : undefined,
  turbo: followTurbo,
  lerna: followTurbo,
  nx: followNx,
  'run-s': followSequence,
  'run-p': followSequence,
  'npm-run-all': followSequence,
  'npm-run-all2': followSequence,
  concurrently: followConcurrently,
  deno: followDenoTask,
  composer: followComposer,
  rake: followRake,
};
