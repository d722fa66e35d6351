import type { BuiltIn } from '../core/check.ts';
import type { Folder } from './adapter.ts';
import { reaches } from './javascript/reach.ts';
import { leadsTo } from './leads-to.ts';

export interface Ecosystem {
  /** The files that make a folder a project. */
  manifests: readonly string[];
  /** The checks that can be detected there. */
  checks: readonly BuiltIn[];
  /** Whether the files of a nested project count as the outer one's too. */
  seesNested?: boolean;
}

const JAVASCRIPT: Ecosystem = {
  manifests: ['package.json'],
  checks: ['tsc', 'eslint', 'biome', 'vitest', 'jest', 'node_test', 'mocha', 'npm_test'],
};

export const ECOSYSTEMS: readonly Ecosystem[] = [
  JAVASCRIPT,
  {
    manifests: ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'manage.py'],
    checks: ['ruff', 'mypy', 'pytest', 'unittest'],
    seesNested: true,
  },
  { manifests: ['go.mod'], checks: ['go_test'] },
  { manifests: ['Cargo.toml'], checks: ['cargo_test'], seesNested: true },
  { manifests: ['CMakeLists.txt'], checks: ['ctest'], seesNested: true },
];

/** Whether `check`, run in `outer`, does the work of `innerCheck` in the project `inner` at `path`. */
export function covers(
  check: BuiltIn,
  outer: Folder,
  path: string,
  innerCheck: BuiltIn,
  inner: Folder,
): boolean {
  if (JAVASCRIPT.checks.includes(check)) return reaches(check, outer, path, innerCheck);
  if (check === 'pytest')
    return (innerCheck === 'pytest' || innerCheck === 'unittest') && pytestCovers(outer, path);
  if (check !== innerCheck) return false;
  if (check === 'cargo_test') return cargoCovers(outer, path, inner);
  if (check === 'mypy') return mypyCovers(outer, path);
  return check === 'ctest' || check === 'ruff';
}

const PYTEST_SECTION = /^\[(?:tool[.:])?pytest(?:\.ini_options)?\]/m;

function pytestCovers(outer: Folder, path: string): boolean {
  const files = ['pytest.ini', 'pytest.toml', 'pyproject.toml', 'tox.ini', 'setup.cfg'];
  const settings = readAll(outer, files).find(
    (text, index) => text !== undefined && (index < 2 || PYTEST_SECTION.test(text)),
  );
  if (settings === undefined || leadsTo(listed(settings, 'norecursedirs'), path)) return false;
  const ignored = [...settings.matchAll(/--ignore[= ]([^\s"',]+)/g)].map(([, given = '']) => given);
  const testPaths = listed(settings, 'testpaths');
  return !leadsTo(ignored, path) && (testPaths.length === 0 || leadsTo(testPaths, path));
}

function mypyCovers(outer: Folder, path: string): boolean {
  const settings = readAll(outer, ['mypy.ini', '.mypy.ini', 'pyproject.toml', 'setup.cfg']).join('\n');
  const files = [...listed(settings, 'files'), ...listed(settings, 'packages')];
  return files.length === 0 || leadsTo(files, path);
}

function cargoCovers(outer: Folder, path: string, inner: Folder): boolean {
  const workspaceOf = (folder: Folder): string | undefined =>
    /^\s*\[workspace\](.*?)^\[/ms.exec(`${folder.read('Cargo.toml') ?? ''}\n[`)?.[1];
  const workspace = workspaceOf(outer);
  return (
    workspace !== undefined &&
    workspaceOf(inner) === undefined &&
    !leadsTo(listed(workspace, 'exclude'), path)
  );
}

function readAll(folder: Folder, files: readonly string[]): (string | undefined)[] {
  return files.map((file) => (folder.paths.includes(file) ? folder.read(file) : undefined));
}

/** The items of a setting that is a list, in TOML or INI. */
function listed(settings: string, key: string): string[] {
  const value = new RegExp(`^${key}\\s*[=:][ \\t]*(\\[[^\\]]*|.*(?:\\r?\\n[ \\t]+\\S.*)*)`, 'm').exec(
    settings,
  )?.[1];
  return value?.replace(/#.*/g, '').match(/[^\s"',[]+/g) ?? [];
}
