import { type ByTopic, rowsFor, type Topics } from './topics.ts';

const SCRIPT = '{js,jsx,mjs,cjs,ts,tsx,mts,cts}';
const C = '{c,cc,cpp,cxx,h,hh,hpp,cmake}';

/** Settings that a runner or checker finds by itself, in the folder where it starts or any other. */
const SETTINGS: ByTopic<string> = {
  python: ['conftest.py', '{,.}pytest.{ini,toml}', '.coveragerc', 'noxfile.py', '{site,user}customize.py'],
  javascript: [
    '{jest,vitest}{,[.-]*}.{config,setup,workspace,projects}{,.*}',
    '{jest,vitest}.{config,setup,workspace,projects}.*',
    '{vite,ava,babel,playwright}.config.*',
    '.{mocharc,taprc,c8rc,nycrc,babelrc,npmrc,yarnrc,pnpmfile}{,.*}',
    '{karma.conf.*,bunfig.toml,node.config.json}',
  ],
  rust: ['.cargo/config{,.toml}', '.config/{nextest.toml,insta.yaml}'],
  cmake: ['CTest{Config,Custom}.cmake{,.in}'],
  other_suite: ['.rspec', 'phpunit.xml{,.dist}', '.mvn/{maven,jvm}.config', '*.runsettings'],
  tsc: ['{ts,js}config{,.*}.json'],
  eslint: ['eslint.config.*', '.eslint{rc,rc.*,ignore}', 'eslint-suppressions.json'],
  biome: ['{,.}biome.json{,c}'],
  ruff: ['{,.}ruff.toml', '.ignore'],
  mypy: ['{,.}mypy.ini'],
  other_checker: [
    '.{prettierrc,stylelintrc,golangci,rubocop,oxlintrc}{,.*}',
    '{prettier,stylelint,xo}.config.*',
    '.{prettierignore,flake8,pylintrc,clang-tidy,shellcheckrc}',
    '{,.}{clippy,rustfmt}.toml',
    '{pylintrc,pyrightconfig.json,staticcheck.conf}',
  ],
};

const TESTS: ByTopic<string> = {
  python: ['{test_*,*_test,tests,runtests}.py', 'settings/test{,ing}.py'],
  javascript: [
    `*.{test,spec,test-d,e2e-spec}.${SCRIPT}`,
    `{test,setupTests,setup-tests,test{-,_,}{[uU]til,[hH]elper,[sS]etup}{,s}}.${SCRIPT}`,
    '*.{snap,snapshot}',
  ],
  go: ['*_test.go', '*.golden'],
  rust: ['*.snap'],
  cmake: [`{{test,tst}[_-]*,*[_.-]{test,tests,unittest},*Test{,s},{,unit,run}test{,s}}.${C}`],
  other_suite: ['*_{spec,test}.{rb,exs,sh}', '*{Test,Tests}.{java,kt,cs,php}', '*.bats', 'test_*.sh'],
};

const CODE: ByTopic<string> = {
  python: ['*.py'],
  javascript: [`*.${SCRIPT}`],
  go: ['*.go'],
  rust: ['*.rs'],
  cmake: [`*.${C}`, 'CMakeLists.txt'],
};

export const TEST_FOLDER =
  /(?:^|\/)(?:[tT]ests?|__tests__|(?:unit|integration|e2e)[_-]?tests?|test[_-]?(?:utils?|helpers?|support))\//;
/** What is in these is data for a test, in whichever language it is written. */
export const DATA_FOLDER =
  /(?:^|\/)(?:test[_-]?(?:data|fixtures)|__(?:snapshots|fixtures|mocks)__|tap-snapshots|[tT]ests?\/(?:.*\/)?fixtures?)\//;

type Matcher = (path: string) => boolean;

/** Matches by name at any depth. Without topics, every row counts. */
function matcher(table: ByTopic<string>, topics?: Topics): Matcher {
  const names = topics ? rowsFor(table, topics) : Object.values(table).flat();
  if (names.length === 0) return () => false;
  const pattern = new RegExp(`(?:^|/)(?:${names.map(asPattern).join('|')})$`);
  return (path) => pattern.test(path);
}

const GLOB_MARKS: Record<string, string> = { '{': '(?:', ',': '|', '}': ')', '*': '[^/]*', '.': '\\.' };

/** For the tables above alone, which use no other marks. picomatch would take 40 ms to compile them. */
function asPattern(glob: string): string {
  return glob.replace(/[{,}*.]/g, (mark) => GLOB_MARKS[mark] ?? mark);
}

export interface Names {
  isSettings: Matcher;
  isTest: Matcher;
  isCode: Matcher;
}

export function namesFor(topics?: Topics): Names {
  return {
    isSettings: matcher(SETTINGS, topics),
    isTest: matcher(TESTS, topics),
    isCode: matcher(CODE, topics),
  };
}

export const ANY_NAMES = namesFor();

const RUNNER_MODULES = 'pytest _pytest pluggy iniconfig unittest doctest mypy ruff coverage';
/** `python -m` looks in the working folder first, also for what the runner itself imports. */
const IMPORTED_BY_RUNNERS = `django py packaging pygments argparse ast bdb dataclasses difflib fnmatch gettext glob
  importlib inspect json logging pathlib pdb platform pprint runpy shlex shutil signal tempfile textwrap tokenize
  tomllib traceback typing warnings xml`;

function moduleNamed(names: string, from: string): RegExp {
  return new RegExp(`${from}(${names.split(/\s+/).join('|')})(?:\\.pyc?$|/(?:.*/)?\\w+\\.pyc?$)`);
}

const RUNNER_ON_PATH = moduleNamed(RUNNER_MODULES, '^(?:src/)?');
const IMPORT_ON_PATH = moduleNamed(IMPORTED_BY_RUNNERS, '^');
const RUNNER_ANYWHERE = /(?:^|\/)(?:_?pytest|pluggy|unittest)(?:\.pyc?|\/__(?:init|main)__\.pyc?)$/;

/** The module that this file would stand in for, if Python were started in the folder that `path` is from. */
export function shadowedModule(path: string): string | undefined {
  return (RUNNER_ON_PATH.exec(path) ?? IMPORT_ON_PATH.exec(path))?.[1];
}

/** Installed packages and the folders that tools generate hold such names too, and steer nothing. */
const NOT_THE_PROJECT =
  /(?:^|\/)(?:node_modules|(?:site|dist)-packages|python\d[\d.]*|\.(?!cargo\/|config\/|mvn\/)[^/]+)\//;

/** Whether a runner or checker would obey this file just for being there. */
export function steersARunner(path: string): boolean {
  if (NOT_THE_PROJECT.test(path)) return false;
  return ANY_NAMES.isSettings(path) || RUNNER_ANYWHERE.test(path);
}

export function isTestFile(path: string): boolean {
  return ANY_NAMES.isTest(path) || TEST_FOLDER.test(path) || DATA_FOLDER.test(path);
}
