import { basename, dirname } from 'node:path';
import type { Folder } from '../runner.ts';
import { findSection } from './settings.ts';
import { SHARED_SETTINGS } from './tools.ts';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'manage.py'];
const DECLARATIONS =
  /^(pyproject\.toml|setup\.(py|cfg)|tox\.ini|noxfile\.py|Pipfile|Makefile|[^/]*requirements.*\.(txt|in))$/;
const PYTEST_FILES = ['pytest.ini', '.pytest.ini', 'pytest.toml', '.pytest.toml'];

const TEST_FILE = /^(test.*|.*_test)\.py$/;
/** A suite's style shows in its first files. */
const FILES_SAMPLED = 200;

function mentions(folder: Folder, paths: readonly string[], pattern: RegExp): boolean {
  return paths.some((path) => pattern.test(folder.read(path) ?? ''));
}

/** The folder's files, less those of the projects inside it. */
function ownPaths({ paths }: Folder): string[] {
  const inner = paths
    .filter((path) => path.includes('/') && [...MANIFESTS, ...PYTEST_FILES].includes(basename(path)))
    .map((path) => `${dirname(path)}/`)
    .filter((folder) => !/^tests?\/$/.test(folder));
  return paths.filter((path) => !inner.some((folder) => path.startsWith(folder)));
}

function listTestFiles(folder: Folder): string[] {
  return ownPaths(folder).filter((path) => TEST_FILE.test(basename(path)));
}

/** The one runner that the folder's Python tests are written for. */
export function detectRunner(folder: Folder): 'pytest' | 'unittest' | undefined {
  const { paths } = folder;
  const declarations = paths.filter((path) => DECLARATIONS.test(path));
  const isConfigured =
    PYTEST_FILES.some((name) => paths.includes(name)) || findSection(folder.read, SHARED_SETTINGS, 'pytest');
  if (isConfigured) return paths.some((path) => path.endsWith('.py')) ? 'pytest' : undefined;

  const tests = listTestFiles(folder).slice(0, FILES_SAMPLED);
  if (!mentions(folder, tests, /^\s*(async )?def test|^class \w+\(.*Test/m)) return undefined;
  if (paths.includes('manage.py'))
    return mentions(folder, declarations, /pytest[-_]django/i) ? 'pytest' : 'unittest';

  const collected = tests.filter((path) => /^test_|_test\.py$/.test(basename(path)));
  const needsPytest =
    ownPaths(folder).some((path) => basename(path) === 'conftest.py') ||
    mentions(folder, declarations, /^[^#\n]*\bpytest\b/m) ||
    mentions(
      folder,
      collected,
      /^(import pytest|from pytest|(async )?def test|class Test\w*(\((object)?\))?:)/m,
    );
  if (needsPytest && collected.length > 0) return 'pytest';
  return mentions(folder, tests, /unittest|TestCase/) ? 'unittest' : undefined;
}
