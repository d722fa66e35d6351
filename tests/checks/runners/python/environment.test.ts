import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { command } from '../../../../src/checks/runners/command.ts';
import { temporaryFolder, writeFiles } from '../../../support/folders.ts';
import { makeVirtualenv, observePython } from '../../../support/python.ts';
import { needs } from '../../../support/toolchains.ts';

const PROBE = `import lib.kept, dependency
try: import lib.gone as gone
except ModuleNotFoundError: gone = None
print(lib.kept.TREE, gone, dependency.TREE, chained)
raise SystemExit(1)`;

const project = (folder, tree) => ({
  'pyproject.toml': '[project]\nname = "lib"\nversion = "1"',
  [`${folder}/__init__.py`]: '',
  [`${folder}/kept.py`]: `TREE = "${tree}"`,
  'scripts/probe.py': PROBE,
  'scripts/spawn.py':
    'import subprocess\nraise SystemExit(subprocess.call(["python", "probe.py"], cwd="scripts"))',
});

test.each([
  ['a .pth file', 'src/lib', []],
  ['an import hook', 'lib', []],
  ['a folder of links', 'src/lib', ['--config-settings=editable_mode=strict']],
])("a copy's subprocess imports the copy, where the install is %s", async (_, folder, flags) => {
  needs('python');
  const workspace = temporaryFolder({ ...project(folder, 'workspace'), [`${folder}/gone.py`]: '' });
  const python = makeVirtualenv(workspace, '--system-site-packages');
  const run = (...args) => execFileSync(python, args, { cwd: workspace, encoding: 'utf8' });
  run('-m', 'pip', 'install', '-q', '--no-build-isolation', '--no-index', ...flags, '-e', '.');
  writeFiles(run('-c', 'import site; print(site.getsitepackages()[0])').trim(), {
    'dependency.py': 'TREE = "venv"',
  });
  const site = temporaryFolder({ 'sitecustomize.py': 'import builtins\nbuiltins.chained = "chained"' });

  const copy = temporaryFolder(project(folder, 'copy'));
  const job = { workspace, env: { PATH: process.env.PATH, PYTHONPATH: site } };
  const settings = { run: ['python', 'scripts/spawn.py'] };
  expect((await observePython(copy, command, settings, job)).excerpt).toBe('copy None venv chained');
  expect((await observePython(workspace, command, settings, job)).excerpt).toMatch(/^workspace <module/);
});
