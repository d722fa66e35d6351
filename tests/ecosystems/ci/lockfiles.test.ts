import { expect, test } from 'vitest';
import { loadCiReader } from '../../../src/ecosystems/ci/load.ts';
import { folder } from '../../support/ci.ts';

const json = JSON.stringify;
const npm = (range: string) => json({ dependencies: { ms: range } });
const python = (line: string) => `[project]\nname = "app"\nversion = "1.0"\ndependencies = ["${line}"]`;
const cargo = (range: string) =>
  `[package]\nname = "app"\nversion = "1.0.0"\n[dependencies]\nms = "${range}"`;

test.each([
  [
    'package-lock.json',
    json({ packages: { '': { dependencies: { ms: '^2.0.0' } }, 'node_modules/ms': { version: '2.1.3' } } }),
    'package.json',
    npm('^2.1.0'),
    npm('^3.0.0'),
  ],
  [
    'pnpm-lock.yaml',
    'importers:\n  .:\n    dependencies:\n      ms: { specifier: ^2.0.0, version: 2.1.3 }',
    'package.json',
    npm('^2.0.0'),
    '{}',
  ],
  ['yarn.lock', '"ms@^1.0.0", ms@^2.0.0:\n  version "2.1.3"', 'package.json', npm('^2.0.0'), npm('^2.1.0')],
  [
    'bun.lock',
    '{ "workspaces": { "": { "dependencies": { "ms": "^2.0.0", }, }, }, }',
    'package.json',
    npm('^2.0.0'),
    npm('^3.0.0'),
  ],
  [
    'uv.lock',
    '[[package]]\nname = "app"\nversion = "1.0"\nsource = { editable = "." }\n[package.metadata]\nrequires-dist = [{ name = "ms", specifier = ">=2,<3" }]',
    'pyproject.toml',
    python('MS[fast] <3, >=2'),
    python('ms>=2.5'),
  ],
  ['poetry.lock', '[[package]]\nname = "other"', 'pyproject.toml', python('other'), python('ms')],
  [
    'Cargo.lock',
    '[[package]]\nname = "app"\nversion = "1.0.0"\ndependencies = ["ms"]\n[[package]]\nname = "ms"\nversion = "2.1.3"\nsource = "x"',
    'Cargo.toml',
    cargo('2.0'),
    cargo('2.2'),
  ],
  ['Gemfile.lock', 'DEPENDENCIES\n  rake (~> 13)\n', 'Gemfile', "gem 'rake'", "gem 'rake'\ngem 'ms'"],
])('%s tells a manifest that fits from one that does not', (name, lock, manifest, fitting, stale) => {
  const compare = (text: string) =>
    loadCiReader().compareLockfile(name, folder({ [name]: lock, [manifest]: text }))?.mismatches;
  expect(compare(fitting)).toEqual([]);
  expect(compare(stale)).toEqual([{ manifest, dependency: 'ms' }]);
});
