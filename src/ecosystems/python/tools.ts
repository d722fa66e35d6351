import type { Tool } from '../ecosystem.ts';

export interface PythonTool extends Tool {
  /** Its tables in pyproject.toml, and how the titles of its sections in setup.cfg and tox.ini start. */
  tables: readonly string[];
  sections: readonly string[];
}

export const SHARED_SETTINGS = ['pyproject.toml', 'setup.cfg', 'tox.ini'];

const RUN_BY_PYTHON = {
  sharedSettings: SHARED_SETTINGS,
  isShadowedBy: (path: string): boolean => shadowedModule(path) !== undefined,
};

export const PYTHON_TESTS: PythonTool = {
  ...RUN_BY_PYTHON,
  role: 'tests',
  checks: ['pytest', 'unittest'],
  settings: ['conftest.py', '{,.}pytest.{ini,toml}', '.coveragerc', 'noxfile.py', '{site,user}customize.py'],
  tests: ['{test_*,*_test,tests,runtests}.py', 'settings/test{,ing}.py'],
  code: ['*.py'],
  tables: ['tool.pytest', 'tool.coverage', 'project.entry-points.pytest11', 'tool.poetry.plugins.pytest11'],
  sections: ['tool:pytest', 'pytest', 'coverage:'],
};

export const PYTHON_TOOLS: readonly PythonTool[] = [
  PYTHON_TESTS,
  {
    role: 'tests',
    tables: ['tool.tox', 'tool.hatch.envs', 'tool.poe', 'tool.pdm.scripts'],
    sections: ['tox', 'testenv'],
  },
  {
    ...RUN_BY_PYTHON,
    role: 'checker',
    checks: ['ruff'],
    settings: ['{,.}ruff.toml', '.ignore'],
    obeysGitignore: true,
    suppressions: ['(?:ruff|flake8): ?(?:noqa|disable)', 'noqa'],
    fileSuppressions: ['ruff:', 'flake8:'],
    tables: ['tool.ruff'],
    sections: [],
  },
  {
    ...RUN_BY_PYTHON,
    role: 'checker',
    checks: ['mypy'],
    settings: ['{,.}mypy.ini'],
    suppressions: ['type: ?ignore', 'mypy(?=:)'],
    fileSuppressions: ['mypy:'],
    tables: ['tool.mypy'],
    sections: ['mypy'],
  },
  {
    role: 'checker',
    checks: ['pyright'],
    settings: ['pyrightconfig.json'],
    sharedSettings: ['pyproject.toml'],
    suppressions: ['type: ?ignore', 'pyright(?=:)'],
    fileSuppressions: ['pyright: ?(?! |ignore)'],
    tables: ['tool.pyright'],
    sections: [],
  },
  {
    role: 'checker',
    settings: ['.flake8', '{,.}pylintrc'],
    suppressions: ['pylint: ?disable'],
    tables: ['tool.pylint', 'tool.black', 'tool.isort', 'tool.flake8'],
    sections: ['flake8', 'pycodestyle', 'pylint', 'isort'],
  },
];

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

/** The module that this file would stand in for, if Python were started in the folder that `path` is from. */
export function shadowedModule(path: string): string | undefined {
  return (RUNNER_ON_PATH.exec(path) ?? IMPORT_ON_PATH.exec(path))?.[1];
}
