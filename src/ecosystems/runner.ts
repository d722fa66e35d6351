import type { BuiltIn, Check } from '../core/check.ts';
import type { Report, TestResult } from '../core/check-result.ts';
import type { Environment } from '../os/exec.ts';

/** Where a check runs. */
export interface Site {
  check: Check;
  /** The tree under test: the workspace itself, or a scratch copy of some version of it. */
  root: string;
  /** The real workspace, whose virtualenv serves its copies too. */
  workspace: string;
  /** The check's folder under `root`. */
  cwd: string;
  /** The scrubbed environment that every command starts from. */
  env: Environment;
}

export interface Job extends Site {
  /** The files that differ from the base, from the root. Some may not exist in this tree. */
  changed: readonly string[];
  /** Tests of an earlier report to run by themselves. Running more than these is harmless. */
  only?: readonly TestResult[];
  /** With `only`: every other test is listed as passed, and not run. */
  listsRest?: boolean;
  /** The only parts to run, if the others' results are known. Running more than these is harmless. */
  parts?: readonly string[];
  /** There while what the commands read is recorded. `src/verify/inputs/attribute.ts` says how they can help. */
  trace?: {
    /** Says that a part is built from these files, which the build tool then reads for the parts alone. */
    declare(part: string, files: readonly string[], isRun: boolean): void;
  };
  /** An empty folder outside the tree, removed after the run. */
  tmp: string;
  /** A folder outside the tree that is kept between runs of this check in this root. */
  cache: string;
  /** By the names of every language. */
  isTestFile(path: string): boolean;
  /**
   * Runs one command within what is left of the check's time limit. If the command cannot start, is
   * killed or runs out of time, this throws, and the runner lets that pass.
   */
  exec(argv: readonly string[], options?: CommandOptions): Promise<Exit>;
}

export interface CommandOptions {
  cwd?: string;
  /** Laid over the site's environment. */
  env?: Environment;
  input?: string;
  /** Keeps standard output apart, for parsing. It still reaches the log. */
  splitStdout?: boolean;
  /** Keeps its output out of the log. */
  quiet?: boolean;
  /** A program, with its own arguments, that starts the command. */
  through?: readonly string[];
}

export interface Exit {
  code: number;
  /** A file with this command's output, which may be huge: standard output alone if it was split. */
  output: string;
}

export interface RunnerResult {
  exitCode: number;
  report: Report;
}

/** The files of one version of the tree, as seen from one of its folders. */
export interface Folder {
  /** Every file under the folder, from the folder. */
  paths: readonly string[];
  read(path: string): string | undefined;
}

export interface NestedCheck {
  name: BuiltIn;
  /** Its folder, from the outer project. */
  path: string;
  folder: Folder;
}

export type Reach = 'none' | 'file' | 'suite';

export interface Runner {
  /** Whether the project in this folder has itself set this check up. */
  detect?(folder: Folder): boolean;
  /** The `args` of a detected check, as the project's own tasks give them. */
  ownArguments?(folder: Folder, nestedSuites: readonly string[]): string[];
  /** Whether this check, run in `outer`, does the work of a check of a project inside it. */
  covers?(outer: Folder, nested: NestedCheck): boolean;
  /** Whether it would only start the suites of the projects inside this one. */
  onlyDelegates?(folder: Folder): boolean;
  /** The words by which a command starts the same tool, where that is not just the check's name. */
  commandWords?: readonly string[];
  /** The task that runs it too, by its name and its file. */
  task?: { name: string; file: string };
  /** Whether its script may start static checkers beside the tests. */
  runsAnyScript?: boolean;
  /** Whether this checker has something to say of a project that has no settings for it. */
  needsNoSettings?: boolean;
  /** The program that does the work, as a path or as a name on `PATH`. */
  program(site: Site): string;
  /** The command that installs the program. */
  install(site: Site): string;
  /** Throws an `EnvironmentError` for what is missing beside the program, without running the check. */
  preflight?(job: Job): Promise<unknown> | unknown;
  /** Whether `run` honours `only`. */
  runsTestsAlone?: boolean;
  /** The test file or package that a test belongs to, for a runner that honours `parts`. */
  partOf?(test: TestResult): string | undefined;
  /** Whether `run` honours `listsRest`. */
  listsTests?: boolean;
  /** For a runner with no parts: which earlier tests this edit to a test file can bear on. */
  reachOfEdit?(before: string, after: string): Reach;
  /** The files that it checks if they differ from the base. */
  checksChanged?: RegExp;
  /**
   * The files that the tool judges by their size and time, as a cache does. It asks about any other only to
   * learn what it is. With no pattern, a file that is asked about counts as read.
   */
  statMatters?: RegExp;
  /** Throws an `EnvironmentError` when the check cannot run for a reason that no edit to the code would mend. */
  run(job: Job): Promise<RunnerResult>;
  /** Runs the tool with the fixes that it calls safe. The job's root is a copy. */
  fix?(job: Job): Promise<RunnerResult>;
}
