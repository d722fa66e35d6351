import type { BuiltIn, Check } from '../core/check.ts';
import type { EnvironmentError } from '../core/errors.ts';
import type { Environment } from '../os/exec.ts';
import type { MutationRules } from '../syntax/mutants.ts';
import type { Dialect } from './dialect.ts';
import type { Folder, Job, Runner, RunnerResult, Site } from './runner.ts';

/**
 * All that b3ubot knows of one language or build system. Each is a folder here, listed in `index.ts`, with
 * the names of its checks in `core/check.ts`. File names are globs with no marks but `*`, `{,}` and `[]`.
 */
export interface Ecosystem {
  runners?: Partial<Record<BuiltIn, Runner>>;
  tools?: readonly Tool[];
  projects?: ProjectRules;
  files?: FileRules;
  commands?: CommandRules;
  toolchain?: ToolchainRules;
  /** Only the guard needs these, so they are loaded when it runs. */
  loadTestSide?(): Promise<TestSideRules>;
  /**
   * The built-in check that a command line of CI is. Its wrappers are gone, and its program is a bare name.
   * What publishes, installs or rewrites has been refused already.
   */
  recognize?(argv: readonly string[]): Recognized | undefined;
  /** How changed code is broken on purpose, to see whether a test notices. */
  loadMutation?(): Promise<MutationRules>;
  /** How its source is read in the search for shortcuts. */
  loadDialect?(): Promise<Dialect>;
  /** Needed only where git ignores some source. */
  loadImportFinder?(): Promise<ImportFinder>;
  /** What probably runs the tests of a project with these files at its root, where nothing was detected. */
  suggestCommand?(root: Folder): Suggestion | undefined;
  /** Brings the builds that a check loads up to date. Gives a result only if one has failed. */
  rebuild?(job: Job): Promise<RunnerResult | undefined>;
  /**
   * Finds, in the text of a failed run, a declared dependency or the project itself that is not installed
   * or built. An import that the change broke, or that is still to be written, is none.
   */
  diagnose?(text: string, site: Site): EnvironmentError | undefined;
}

export interface Recognized {
  use: BuiltIn;
  /** The command's own, less those that only report, shard or measure coverage. */
  args: string[];
  /** The command that mends what it finds. */
  fix?: string[];
}

/** The files that one import may mean, from the root, the likeliest first. */
export type Import = string[];

/** Finds what a source file cannot do without. An import that is allowed to fail is none. */
export type ImportFinder = (path: string, source: string, around: Surroundings) => Import[];

export interface Surroundings {
  read(path: string): string | undefined;
  /** The files that git ignores, from the root. */
  ignored: readonly string[];
}

/** A family of test runners, or a static checker, with the files that decide what it reports. */
export interface Tool {
  role: 'tests' | 'checker';
  /** The built-in checks that run it. A command of the project's own may run any tool. */
  checks?: readonly BuiltIn[];
  /** The words by which a package's `test` script starts this checker. */
  programs?: readonly string[];
  /** The settings that it finds by itself, in the folder where it starts or any other. */
  settings?: readonly string[];
  /** Files that hold its settings among others, and that it obeys even if git ignores them. */
  sharedSettings?: readonly string[];
  tests?: readonly string[];
  code?: readonly string[];
  /** Whether its tests may be programs in any language. */
  runsAnyCode?: boolean;
  /** Whether this checker skips what git ignores, as every test runner is taken to. */
  obeysGitignore?: boolean;
  /** Patterns of the words that switch it off from inside a comment, and of those that do for a whole file. */
  suppressions?: readonly string[];
  fileSuppressions?: readonly string[];
  /** Whether this file would be loaded in place of a part of the tool. */
  isShadowedBy?(path: string): boolean;
}

export interface ProjectRules {
  /** The files that make a folder a project. */
  manifests: readonly string[];
  /** Whether the files of a nested project count as the outer one's too. */
  seesNested?: boolean;
  /** What a fresh GitHub runner needs before these checks can run. */
  ciSteps?(projects: readonly Subproject[], tree: Folder, checks: readonly Check[]): CiStep[];
}

export interface Subproject extends Folder {
  /** From the root, which itself is the empty path. */
  path: string;
  /** The projects of the same ecosystem that hold this one. */
  ancestors: Subproject[];
  paths: string[];
}

export type CiStep =
  { uses: string; with?: Record<string, string> } | { run: string; 'working-directory'?: string };

export interface Suggestion {
  run: string[];
  report?: string;
}

export interface FileRules {
  /** Code of any kind, as against data. */
  source: readonly string[];
  /** What describes a package. A test reads these to check them, and not to check something else by them. */
  packaging?: readonly string[];
  /** Where the project declares the tools that check it. */
  toolLists?: readonly string[];
  /** Files that take a runner's place, in whichever folder it starts. */
  runnerStandIns?: readonly string[];
  /** The source files that end in their own tests, and where those start. */
  inlineTests?: { files: RegExp; start: RegExp };
}

/** How commands are read, in order to allow them and to follow what they run. */
export interface CommandRules {
  /** What a check may start without `allow:`. These, like the next three, are patterns. */
  allowed?: readonly string[];
  /** Programs that run the file that they are given. */
  interpreters?: readonly string[];
  /** Programs that run the command that they are given. */
  wrappers?: readonly string[];
  /** What shows that a script runs tests. */
  testCommands?: readonly string[];
  /** What runs a script that has no `#!`, by its ending. */
  byEnding?: Readonly<Record<string, string>>;
  /** What a path may leave out where it names a script or a module. */
  moduleEndings?: readonly string[];
  /** By task runner, the files that it reads. All of their commands are taken to run. */
  taskFiles?: Readonly<Record<string, readonly string[]>>;
  /** The files that a command runs, where that is not just its first operand. */
  findScripts?(program: string, args: readonly string[], operands: readonly string[]): string[] | undefined;
  /** The tasks that a command starts, if its program is this ecosystem's task runner. */
  findTasks?(program: string, args: readonly string[], files: TaskLookup): Task[];
  /** The tasks that a built-in check runs through, or takes its arguments from. */
  findCheckTasks?(check: Check, read: Folder['read']): Task[];
  /** The paths of what a source file imports by name. */
  findImports?(source: string): string[];
  /** The programs that the project in a folder ships. */
  findEntryPoints?(folder: string, read: Folder['read']): string[];
  /** The folders with the project's own programs, which come first on a command's `PATH`. */
  programFolders?(site: Site): string[];
  /** What any command that may start this language needs. */
  prepareEnvironment?(job: Job): Environment;
  /** Finds, in one of the last lines of a failed command, a tool that is not installed. */
  findMissingTool?(line: string, job: Job, argv: readonly string[]): EnvironmentError | undefined;
}

export interface TaskLookup {
  read: Folder['read'];
  /** The paths in the tree that a word of the command may mean. */
  locate(word: string): string[];
  /** The files that a word or glob names, from the command's folder or this one. */
  resolve(word: string, folder?: string): string[];
}

/** The shell scripts that a task runner takes from its files, and runs in one folder. */
export interface Task {
  runner: string;
  files: string[];
  folder: string;
  scripts: string[];
  /** The words that it was given, which may name tasks. */
  called?: string[];
}

/** What a result depends on outside the workspace. */
export interface ToolchainRules {
  /** What the toolchain needs to find itself. None may hold a secret, or choose which tests run. */
  variables?: readonly string[];
  /** What it needs to download: whom to trust, and where to ask. */
  networkVariables?: readonly string[];
  /** Its settings in the home folder. */
  homeSettings?: readonly string[];
  /** What any check may start without naming it, as `make test` does. */
  programs?(site: Site): string[];
  /** The paths that an install changes. `versions` are the folders of a version manager such as asdf. */
  findInstalls?(site: Site, versions: readonly string[]): string[];
  /** Further files outside the workspace that these checks read. */
  findOutsideFiles?(sites: readonly Site[], env: Environment): string[];
}

/** How the guard tells a change's test side from its source, where a file's name does not. */
export interface TestSideRules {
  /** For a file that holds both source and test settings: how to put only the settings back. */
  findMerger?(path: string, change: TracedChange): Merger | undefined;
  /** Puts back the tests that live inside these changed source files. */
  revertInlineTests?(paths: readonly string[], change: TracedChange): Promise<Reversion[]> | Reversion[];
  /** Whether a file that a runner lists as a test file is source with tests in it. */
  isSourceWithTests?(path: string, text: string): boolean;
  /** Whether a file in a folder that is named for tests belongs to the source all the same. */
  isSourceAmongTests?(path: string, change: TracedChange): boolean;
  /** Whether a file steers the check's tools although it is none of their settings. */
  steersTools?(path: string, change: TracedChange): boolean;
  /** The settings and scripts that the check loads unasked, from its folder. */
  listLoadedFiles?(change: TracedChange): string[];
  /** The files that a text of settings names for loading. */
  findNamedFiles?(settings: string): string[];
}

export interface Merger {
  /**
   * Gives `after` with the test side of `before`, or nothing if they have the same one. A file that is
   * absent is empty. Throws on a file that does not parse.
   */
  merge(before: string, after: string): string | undefined;
  /** Whether a file of this kind that is new, or gone, is a package that came or went. */
  definesPackage?: boolean;
}

/** Two versions of a tree, and the check whose test side is wanted. Paths are from the root. */
export interface TreeChange {
  /** As the base defined it. */
  check: Check;
  /** What was added, edited or deleted between the reference tree and the new one. */
  changed: readonly string[];
  before(path: string): string | undefined;
  after(path: string): string | undefined;
  /** Every path of the reference tree. */
  listPaths(): readonly string[];
  /** The texts of many of its files, which are not kept. */
  readEach(paths: readonly string[]): Iterable<[path: string, text: string]>;
  /** Where the workspace is, for a command that names its files in full. */
  root?: string;
  /** Where the reference run reported tests, inline ones aside: test side whatever they are called. */
  testFiles: ReadonlySet<string>;
  /** Whether that run reported any inline test. It is not known for a check that lists no tests. */
  hasInlineTests?: boolean;
  /** Whether the reference failed a pass, and the change is a provider's repair of it. */
  isRepair?: boolean;
  /** The config's globs. */
  protect: readonly string[];
}

/** A file to put back as the reference had it, or a mixed file with the reference's test side merged in. */
export type Reversion = { path: string } | { path: string; content: string };

/** A change, with what its check comes to run. */
export interface TracedChange extends TreeChange {
  tools: readonly Tool[];
  names: FileNames;
  trace: CommandTrace;
}

/** Tells files by their names, for some tools. */
export interface FileNames {
  isSettings(path: string): boolean;
  isTest(path: string): boolean;
  isCode(path: string): boolean;
}

/** What a command comes to run in one tree, as scripts, package scripts and make call each other. */
export interface CommandTrace {
  /** The scripts, less those that are the product. */
  files: Set<string>;
  /** The files that it takes commands from, each with its task runner. */
  taskFiles: Map<string, string>;
  /** Those commands. */
  commands: Set<string>;
  /** Every word of every command. */
  words: Set<string>;
  /** Words that were handed to a package manager, and may name a script. */
  called: string[];
}
