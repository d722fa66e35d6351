import type { CheckKind } from '../../core/check.ts';
import type { Lack, NotRun, NotRunReason } from '../../core/not-run.ts';
import { firstLine } from '../../core/text.ts';
import type { Folder } from '../runner.ts';
import type { CiCommand, CiJob, JobStep, Role } from './command.ts';
import { COMPUTED, hasFolder, quoteWords, SECRET, UNKNOWN } from './command.ts';
import type { CommandFinder } from './follow.ts';
import { isSafeRole } from './follow-shell.ts';
import { SERVICES } from './marketplace.ts';
import { findPurpose } from './own-code.ts';
import { isCheck } from './tools.ts';

/** A check that a job would run, before it is weighed against the others. */
export interface FoundCheck {
  kind: CheckKind;
  /** What it is called, and what tells it from the checks of other tools. */
  tool: string;
  /** More than one for a build, or for a generator and its comparison. */
  commands: [CiCommand, ...CiCommand[]];
  source: Source;
  /** The job's earlier steps that make files. */
  before: CiCommand[];
  lacks?: Lack;
  isVariant: boolean;
}

export interface LeftOut extends NotRun {
  /** The command itself, if the step could be followed that far. */
  found?: CiCommand;
}

export interface JobChecks {
  candidates: FoundCheck[];
  refusals: LeftOut[];
}

type Source = Pick<NotRun, 'file' | 'job'> & { step: string };

/** Secrets that only serve a cache or a report. */
const OPTIONAL_SECRET =
  /^(?:(?:GITHUB|GH)_TOKEN|(?:TURBO|NX|CODECOV|COVERALLS|CC|SONAR|DEVELOCITY|GRADLE|NPM|NODE_AUTH)_\w+)$/;
export const GENERATES = /gen|sync|prepare|compile|protoc/;
const WORST_FIRST: readonly Role[] = [
  'publishes',
  'service',
  'installs',
  'unreadable',
  'secret',
  'network',
  'earlier_step',
  'advisory',
  'unresolved',
  'unknown',
  'rewrites',
];
const INSTALLS_FOR_SYSTEM = /^(?:sudo|apt|apt-get|apk|brew|dnf|yum|playwright|cypress|mvnw?)$/;
const LONGEST_COMMAND = 300;

export function findJobChecks(job: CiJob, finder: CommandFinder, tree: Folder): JobChecks {
  const reader = new JobReader(job, tree);
  const exported: Record<string, string> = {};
  const steps = job.steps.map((step) => {
    const { call, skipped } = step;
    const commands =
      call && !skipped
        ? finder.find({ ...call, env: { ...call.env, ...exported } }, { tree, cwd: '.', env: {} })
        : [];
    for (const { argv, output } of commands) {
      const [, name, value = ''] =
        (output === '/ci/files/ENV' && /^echo (\w+)=(.*)/.exec(argv.join(' '))) || [];
      if (name) exported[name] = value.replaceAll(COMPUTED, UNKNOWN);
    }
    reader.read(step, commands);
    return { step, commands };
  });
  return {
    candidates: reader.candidates,
    refusals: steps.flatMap(({ step, commands }) => reader.listRefusals(step, commands)),
  };
}

export function showCommand({ argv, globs }: Pick<CiCommand, 'argv' | 'globs'>): string {
  const [program = '', flag, script = ''] = argv;
  const text =
    argv.length === 1 ? program : program === 'bash' && flag === '-ec' ? script : quoteWords(argv, globs);
  return shorten(text.replaceAll(SECRET, '…').replace(/[\uE000\uE001]/g, '…'));
}

function shorten(text: string): string {
  return text.length > LONGEST_COMMAND ? `${text.slice(0, LONGEST_COMMAND)}…` : text;
}

/** Goes through a job in order, since what a step needs is what came before it. */
class JobReader {
  readonly candidates: FoundCheck[] = [];
  readonly #job: CiJob;
  readonly #tree: Folder;
  /** What has written files since the tree was last compared. */
  #writers: CiCommand[] = [];
  readonly #before: CiCommand[] = [];
  #lacks: Lack | undefined;
  #service: string | undefined;
  /** Why a command that would be a check is not one. */
  readonly #refused = new Map<CiCommand, Lack>();

  constructor(job: CiJob, tree: Folder) {
    this.#job = job;
    this.#tree = tree;
    this.#service = job.services?.join(', ') || undefined;
  }

  read(step: JobStep, commands: readonly CiCommand[]): void {
    const source = this.#locate(step);
    const reason = step.skipped?.reason;
    const startsService = commands.some(
      ({ role, argv }) => role === 'unknown' && SERVICES.test(argv[0] ?? ''),
    );
    if (reason === 'service' || startsService) this.#service ??= source.step;
    if (reason && /^(?:unknown|unresolved|unreadable|earlier_step|secret|installs)$/.test(reason))
      this.#lack(source.step);

    const builds = new Map<string, CiCommand[]>();
    for (const command of commands) {
      const task = command.tasks
        .find(({ name }) => findPurpose(name) === 'build')
        ?.name.replace(/^(?:pre|post)/, '');
      const obstacle = this.#findObstacle(command);
      if (obstacle) this.#refused.set(command, obstacle);
      if (command.lockfile) this.#add('lockfile', 'lockfile', [command], source);
      if (obstacle || !isSafeRole(command.role)) this.#skip(command);
      else if (command.role === 'diff') this.#compare(command, source);
      else if (task !== undefined && (!isCheck(command.role) || emits(command)))
        this.#build(command, task, builds, source);
      else this.#take(command, step, source);
    }
  }

  #locate({ text }: JobStep): Source {
    return { file: this.#job.file, job: this.#job.name, step: shorten(text) };
  }

  #lack(detail: string): void {
    this.#lacks = { reason: 'earlier_step', detail: firstLine(detail) };
  }

  #skip(command: CiCommand): void {
    if (command.role === 'service') this.#service ??= showCommand(command);
    else if (command.role === 'installs' && !INSTALLS_FOR_SYSTEM.test(command.name))
      this.#lacks ??= { reason: 'not_installed', detail: showCommand(command) };
    else if (!isCheck(command.role) && command.role !== 'publishes' && command.role !== 'advisory')
      this.#lack(showCommand(command));
  }

  #findObstacle({ role, env, cwd, isOpaque, builtIn }: CiCommand): Lack | undefined {
    if (!isSafeRole(role) || role === 'inert') return undefined;
    if (!hasFolder(this.#tree, cwd) && builtIn?.use !== 'ctest')
      return { reason: 'earlier_step', detail: `the folder ${cwd}` };
    const runsOwnCode = role === 'test' || (isOpaque === true && role !== 'diff');
    if (this.#service && runsOwnCode && role !== 'build') return { reason: 'service', detail: this.#service };
    const secret = Object.keys(env).find(
      (name) => env[name]?.includes(SECRET) && !OPTIONAL_SECRET.test(name),
    );
    return secret && (runsOwnCode || role === 'build') ? { reason: 'secret', detail: secret } : undefined;
  }

  #add(kind: CheckKind, tool: string, commands: FoundCheck['commands'], source: Source): FoundCheck {
    const before = this.#before.filter((command) => !commands.includes(command));
    const candidate = {
      kind,
      tool,
      commands,
      source,
      before,
      lacks: this.#lacks,
      isVariant: this.#job.isVariant === true,
    };
    this.candidates.push(candidate);
    return candidate;
  }

  #take(command: CiCommand, step: JobStep, source: Source): void {
    const { role, builtIn, name } = command;
    const build = this.candidates.findLast(({ kind }) => kind === 'build');
    const isNamedCheck = [step.name ?? '', ...command.tasks.map((task) => task.name)].some((each) =>
      isCheck(findPurpose(each) ?? 'inert'),
    );
    if (build && (role === 'artifact' || (role === 'assertion' && command.tasks.length === 0)))
      build.commands.push(command);
    else if (role === 'assertion' && isNamedCheck && command.isOpaque)
      this.#add('lint', command.tasks.at(-1)?.name ?? name, [command], source);
    else if (role === 'build') this.#add('build', 'build', [command], source);
    else if (isCheck(role))
      this.#add(role === 'artifact' ? 'lint' : role, builtIn?.use ?? name, [command], source);

    const writes = ['build', 'rewrites', 'files', 'script'].includes(role) || emits(command);
    if (!writes) return;
    this.#writers.push(command);
    if (command.isHook) return;
    const prepares =
      role === 'rewrites'
        ? GENERATES.test(command.argv.join(' '))
        : role !== 'script' && !/^(?:rm|rimraf)$/.test(name);
    if (prepares) this.#before.push(command);
    else this.#lack(showCommand(command));
  }

  /** All that a build task does is one check. tsc stays a check of its own, and is repeated only for what follows it. */
  #build(command: CiCommand, task: string, builds: Map<string, CiCommand[]>, source: Source): void {
    if (command.role === 'inert') return;
    if (emits(command)) this.#add('types', 'tsc', [command], source);
    const commands = builds.get(task) ?? [];
    builds.set(task, commands);
    commands.push(command);
    const started = this.candidates.find((candidate) => candidate.commands === commands);
    if (!started && (command.role === 'build' || command.role === 'script'))
      this.#add('build', 'build', commands as FoundCheck['commands'], source);
    this.#writers.push(command);
    this.#before.push(command);
  }

  #compare(diff: CiCommand, source: Source): void {
    const writers = this.#writers.filter(({ isHook }) => isHook === diff.isHook);
    this.#writers = this.#writers.filter((writer) => !writers.includes(writer));
    const main = writers.findLast(({ role }) => role !== 'files');
    if (!main && !diff.hasWriter) {
      this.#refused.set(diff, { reason: 'earlier_step', detail: this.#lacks?.detail });
      return;
    }
    const isFixer =
      main &&
      main.role === 'rewrites' &&
      !GENERATES.test(main.argv.join(' ')) &&
      (diff.isHook || !main.isOpaque);
    const tool =
      diff.isHook && main?.isOpaque
        ? (diff.tasks.at(-1)?.name ?? main.name)
        : isFixer
          ? main.name
          : 'generated';
    // A formatter needs nothing that was built before it.
    const needed = isFixer
      ? writers.filter(({ role }) => role !== 'build' && role !== 'files' && role !== 'types')
      : writers;
    const [first = diff, ...rest] = [...needed, diff];
    // What it lacks is not what it runs itself.
    this.#add('generated', tool, [first, ...rest], source).lacks = undefined;
  }

  /** A step with no check in it is listed once, as it was written. Of any other, each part that is left out is. */
  listRefusals(step: JobStep, commands: readonly CiCommand[]): LeftOut[] {
    const { step: text, ...place } = this.#locate(step);
    if (step.skipped) return this.#job.isVariant ? [] : [{ command: text, ...step.skipped, ...place }];
    const run = new Set(
      this.candidates.flatMap((candidate) => (candidate.kind === 'lockfile' ? [] : candidate.commands)),
    );
    const onlyCompares = ({ lockfile, argv }: CiCommand): boolean =>
      lockfile !== undefined && argv.includes('--check');
    const left = commands.filter(
      (command) => !run.has(command) && command.role !== 'inert' && !onlyCompares(command),
    );
    const refusals = left.map((found): LeftOut => {
      const reason = WORST_FIRST.includes(found.role)
        ? (found.role as NotRunReason)
        : found.role === 'files' || found.role === 'build'
          ? 'rewrites'
          : 'unknown';
      const command = showCommand(found);
      return {
        command,
        reason,
        ...this.#refused.get(found),
        ...place,
        step: command === text ? undefined : text,
        found,
      };
    });
    const isMixed = commands.some(
      (command) => run.has(command) || this.#refused.has(command) || command.builtIn || command.isHook,
    );
    if (isMixed) return refusals.filter(({ found }) => found?.role !== 'files');
    const rank = ({ reason }: LeftOut): number => WORST_FIRST.indexOf(reason as Role);
    const [worst, ...others] = refusals.toSorted((a, b) => rank(a) - rank(b));
    // What follows an install may be a check, which must not pass for a part of it.
    const hidden =
      worst?.reason === 'installs'
        ? others.findLast(({ reason }) => reason !== 'installs' && reason !== 'rewrites')
        : undefined;
    return worst ? [{ ...worst, command: text, step: undefined }, ...(hidden ? [hidden] : [])] : [];
  }
}

function emits({ name, argv }: CiCommand): boolean {
  return name === 'tsc' && !argv.includes('--noEmit');
}
