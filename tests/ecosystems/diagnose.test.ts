import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diagnose } from '../../src/ecosystems/index.ts';
import { temporaryFolder, writeFiles } from '../support/folders.ts';

const noModule = (name) => `ModuleNotFoundError: No module named '${name}'`;
const PIP = 'python3 -m pip install';
const PYPROJECT = {
  'api/pyproject.toml': `[project]
name = "shop"
dependencies = ["PyYAML>=6", "google-cloud-storage"]
optional-dependencies = { img = ["Pillow"], all = ["shop[img]"] }
[dependency-groups]
dev = ["pytest-cov>=5", { include-group = "lint" }]`,
};
const POETRY = {
  'pyproject.toml': '[tool.poetry.group.dev.dependencies]\nrich = "*"',
  'poetry.lock': 'name = "rich"',
};
const SETUP_CFG = {
  'setup.cfg': '[options]\ninstall_requires =\n  rich\n[options.extras_require]\ntest = attrs',
};
const SETUP_PY = {
  'setup.py': 'setup(name="shop", install_requires=["a[b]", "PyJWT"], extras_require={"docs": []})',
};
const NODE = {
  'package.json': '{"dependencies":{"@a/b":"1","here":"1"}}',
  'yarn.lock': '',
  'node_modules/here/a': '',
};
const INSTALLED = {
  '.venv/bin/python': '#!',
  '.venv/lib/python3.12/site-packages/PyYAML-6.0.dist-info/RECORD': '',
};
const OWN_SRC = { ...PYPROJECT, 'api/src/shop/__init__.py': '' };
const EXTENSION = {
  'api/setup.py': 'setup(\n  name="shop", ext_modules=[Extension("shop._fast", ["fast.c"])])',
};
const VERSIONED = {
  'api/pyproject.toml':
    '[project]\r\ndynamic = ["version"]\r\nname = "shop"\r\nscripts = { shop = "shop.cli:main" }\r\n[tool.setuptools_scm]\r\nversion_file = "src/shop/_version.py"',
};

function nextFor(text, files) {
  const root = temporaryFolder({ 'api/a': '', ...files });
  return diagnose(text, { root, workspace: root, cwd: join(root, 'api'), env: {} })?.next;
}

test.each([
  [noModule('yaml'), `${PIP} -e ./api`, PYPROJECT],
  [noModule('google.cloud'), `${PIP} -e ./api`, PYPROJECT],
  [noModule('PIL'), `${PIP} -e './api[img]'`, PYPROJECT],
  ['error: unrecognized arguments: --cov=shop', `${PIP} 'pytest-cov>=5'`, PYPROJECT],
  [
    noModule('dateutil'),
    `${PIP} -r requirements.txt`,
    { 'requirements.txt': '\uFEFFPython_Dateutil==2\r\n' },
  ],
  [noModule('rich'), 'poetry install --all-extras', { ...POETRY, 'env/bin/python': '#!' }],
  [noModule('rich'), 'poetry install --all-extras && . "$(poetry env info --path)/bin/activate"', POETRY],
  [noModule('rich'), `${PIP} rich`, SETUP_CFG],
  [noModule('attr'), `${PIP} attrs`, SETUP_CFG],
  [noModule('jwt'), `${PIP} PyJWT`, SETUP_PY],
  [noModule('shop'), `${PIP} -e ./api`, OWN_SRC],
  [noModule('shop'), 'uv sync --all-extras --all-groups', { ...OWN_SRC, 'uv.lock': '' }],
  [noModule('shop._fast'), `${PIP} -e ./api`, EXTENSION],
  [noModule('shop._version'), `${PIP} -e ./api`, VERSIONED],
  ["cannot import name '_version' from partially initialized module 'shop'", `${PIP} -e ./api`, VERSIONED],
  ['PackageNotFoundError: No package metadata was found for Shop', `${PIP} -e ./api`, PYPROJECT],
  [
    "The 'shop' distribution was not found",
    `${PIP} -e ./api`,
    { 'api/setup.cfg': '[metadata]\nname = shop' },
  ],
  ["error TS2307: Cannot find module '@a/b/c'", 'yarn install', NODE],
])('%s is mended by %s', (text, next, files) => {
  expect(nextFor(text, files)).toBe(next);
});

test.each([
  [noModule('unwritten'), PYPROJECT],
  [noModule('shop'), PYPROJECT],
  [noModule('shop.unwritten'), OWN_SRC],
  [noModule('shop.cli'), VERSIONED],
  [noModule('shop'), { ...OWN_SRC, 'api/src/__init__.py': '' }],
  [noModule('shop'), { ...OWN_SRC, 'api/pyproject.toml': '[tool.ruff]\nname = "shop"' }],
  [
    noModule('shop'),
    { ...OWN_SRC, ...INSTALLED, '.venv/lib/python3.12/site-packages/shop-1.dist-info/RECORD': '' },
  ],
  ['No package metadata was found for shpo', PYPROJECT],
  [noModule('yaml.nothing'), PYPROJECT],
  [noModule('pyyaml'), { ...PYPROJECT, ...INSTALLED }],
  [noModule('yaml'), { ...PYPROJECT, 'api/yaml.py': '' }],
  [noModule('docs'), SETUP_PY],
  [noModule('rich'), { 'pyproject.toml': '[broken', 'requirements.txt': '# rich' }],
  ["Cannot find module './@a/b'", NODE],
  ["Cannot find module 'here/nothing'", NODE],
  ["Cannot find package 'undeclared'", NODE],
])('%s is for a repair', (text, files) => {
  expect(nextFor(text, files)).toBeUndefined();
});

test.each([
  "error TS2307: Cannot find module '@a/core' or its corresponding type declarations.",
  "Error: Cannot find module '/repo/node_modules/@a/core/dist/index.js'",
  'Error: Failed to resolve entry for package "@a/core".',
])('a package of the workspace that was never built is not for a repair: %s', (text) => {
  const root = temporaryFolder({
    'package.json': '{ "scripts": { "build": "turbo build" } }',
    'pnpm-lock.yaml': '',
    '.gitignore': '/node_modules\r\ndist/\r\n',
    'node_modules/@a/.keep': '',
    'core/package.json': '{ "exports": { "import": "./dist/index.js" }, "scripts": { "build": "tsc" } }',
  });
  symlinkSync('../../core', join(root, 'node_modules/@a/core'));
  const next = () => diagnose(text, { root, workspace: root, cwd: root, env: {} })?.next;
  expect(next()).toBe('pnpm run build');
  writeFiles(root, { 'package.json': '{}' });
  expect(next()).toBe('cd core && pnpm run build');
  writeFiles(root, { '.gitignore': '' });
  expect(next()).toBeUndefined();
  writeFiles(root, { '.gitignore': 'dist', 'core/dist/other.js': '' });
  expect(next()).toBeUndefined();
});
