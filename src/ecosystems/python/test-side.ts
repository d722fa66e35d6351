import { posix } from 'node:path';
import type { Merger, TestSideRules, TracedChange, TreeChange } from '../ecosystem.ts';
import { copyKeys, findValues, mergePieces, mergeToml, sortPieces, splitKeys } from '../merge.ts';
import { TEST_FOLDER } from '../paths.ts';
import { doctestReversions, holdsOnlyDoctests } from './doctests.ts';
import type { PythonTool } from './tools.ts';
import { PYTHON_TESTS, PYTHON_TOOLS, SHARED_SETTINGS, shadowedModule } from './tools.ts';

const PYTEST_CONFIGS = ['pytest.ini', 'pytest.toml', ...SHARED_SETTINGS];
const PYTEST_PLUGIN = /(?<![\w-])-p[\s"',]*([\w.]+)/g;
const PLUGIN_REGISTRY = /^(?:src\/)?(?:[^/]+\.(?:dist|egg)-info\/entry_points\.txt|[^/]+\.pth)$/;

export const pythonTestSide: TestSideRules = {
  findMerger(path, change) {
    const name = posix.basename(path);
    const tables = ownTools(change).flatMap(({ tables }) => tables);
    const sections = ownTools(change).flatMap(({ sections }) => sections);
    if (name === 'pyproject.toml' && tables.length > 0)
      return { merge: mergeToml((reference, current) => copyKeys(reference, current, splitKeys(tables))) };
    return SHARED_SETTINGS.includes(name) && sections.length > 0 ? { merge: mergeIni(sections) } : undefined;
  },
  revertInlineTests: (paths, change) =>
    change.tools.includes(PYTHON_TESTS) ? doctestReversions(paths, change) : [],
  isSourceWithTests: (path, text) => path.endsWith('.py') && holdsOnlyDoctests(text),
  isSourceAmongTests: isShippedTestPackage,
  steersTools: (path, change) => ownTools(change).length > 0 && takesOverPython(path, change),
  listLoadedFiles({ check, tools, names, before }) {
    const texts = [
      check.args.join(' '),
      ...PYTEST_CONFIGS.map((config) => before(posix.join(check.cwd, config))),
    ];
    const plugins = tools.includes(PYTHON_TESTS) ? [...texts.join('\n').matchAll(PYTEST_PLUGIN)] : [];
    return [
      ...(check.use === 'unittest' ? ['manage.py'] : []),
      ...['ruff.toml', 'conftest.py', 'tests/conftest.py'].filter(names.isSettings),
      ...plugins.map(([, plugin = '']) => modulePath(plugin)),
    ];
  },
  findNamedFiles: (settings) =>
    [...findValues(settings, 'extend'), ...findValues(settings, 'pytest_plugins').map(modulePath)].filter(
      (name) => /[./]/.test(name),
    ),
};

function ownTools({ tools }: TracedChange): PythonTool[] {
  return PYTHON_TOOLS.filter((tool) => tools.includes(tool));
}

function modulePath(module: string): string {
  return module.replaceAll('.', '/');
}

export function mergeIni(titles: readonly string[]): Merger['merge'] {
  const isTestSide = (section: string): boolean => titles.some((title) => section.startsWith(`[${title}`));
  return (before, after) =>
    mergePieces(before, after, (text) => sortPieces(text.split(/^(?=\[)/m), isTestSide));
}

/** As `django.test` is: a part of the product that helps its users to test. */
function isShippedTestPackage(path: string, { testFiles, before }: TreeChange): boolean {
  const parent = /^(.*)\/test\/.*\.py$/.exec(path)?.[1];
  if (parent === undefined || testFiles.size === 0 || TEST_FOLDER.test(`${parent}/`)) return false;
  return (
    before(`${parent}/__init__.py`) !== undefined &&
    ![...testFiles].some((file) => file.startsWith(`${parent}/test/`))
  );
}

/** A module that the reference had already is the project's own, whatever its name. */
function takesOverPython(path: string, { check, before }: TreeChange): boolean {
  const local = posix.relative(check.cwd, path);
  const module = shadowedModule(local);
  if (module === undefined) return PLUGIN_REGISTRY.test(local);
  const homes = ['.', 'src'].flatMap((top) => [`${top}/${module}.py`, `${top}/${module}/__init__.py`]);
  const isNew = [path, ...homes.map((home) => posix.join(check.cwd, home))].every(
    (at) => before(at) === undefined,
  );
  return isNew && /(?:^|\/)(?:__init__|__main__)\.pyc?$|^(?:src\/)?\w+\.pyc?$/.test(local);
}
