import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { command } from '../../../src/ecosystems/command/command.ts';
import { temporaryFolder, writeFiles } from '../../support/folders.ts';
import { makeVirtualenv, observePython } from '../../support/python.ts';
import { needs } from '../../support/toolchains.ts';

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

const finder = (folder) => `import sys
from importlib.util import spec_from_file_location

MAPPING = {"lib": "${folder}"}

class _EditableFinder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return spec_from_file_location(name, MAPPING[name] + "/__init__.py") if name in MAPPING else None

def install():
    sys.meta_path.append(_EditableFinder)
`;

function linkModules(workspace) {
  const links = join(workspace, 'build/__editable__.lib-1-py3-none-any');
  mkdirSync(join(links, 'lib'), { recursive: true });
  for (const name of readdirSync(join(workspace, 'src/lib')))
    symlinkSync(join(workspace, 'src/lib', name), join(links, 'lib', name));
  return links;
}

// The three layouts of `pip install -e`, written out, since not every setuptools can make them offline.
test.each([
  ['a .pth file', 'src/lib', (workspace) => ({ '__editable__.lib-1.pth': `${workspace}/src\n` })],
  [
    'an import hook',
    'lib',
    (workspace) => ({
      '__editable__.lib-1.pth': 'import __editable___lib_1_finder; __editable___lib_1_finder.install()',
      '__editable___lib_1_finder.py': finder(`${workspace}/lib`),
    }),
  ],
  [
    'a folder of links',
    'src/lib',
    (workspace) => ({ '__editable__.lib-1.pth': `${linkModules(workspace)}\n` }),
  ],
])("a copy's subprocess imports the copy, where the install is %s", async (_, folder, install) => {
  needs('python');
  const workspace = temporaryFolder({ ...project(folder, 'workspace'), [`${folder}/gone.py`]: '' });
  const python = makeVirtualenv(workspace);
  const packages = execFileSync(python, ['-c', 'import site; print(site.getsitepackages()[0])'], {
    encoding: 'utf8',
  });
  writeFiles(packages.trim(), { ...install(workspace), 'dependency.py': 'TREE = "venv"' });
  const site = temporaryFolder({ 'sitecustomize.py': 'import builtins\nbuiltins.chained = "chained"' });

  const copy = temporaryFolder(project(folder, 'copy'));
  const job = { workspace, env: { PATH: `${workspace}/.venv/bin:${process.env.PATH}`, PYTHONPATH: site } };
  const settings = { run: ['python', 'scripts/spawn.py'] };
  expect((await observePython(copy, command, settings, job)).excerpt).toBe('copy None venv chained');
  expect((await observePython(workspace, command, settings, job)).excerpt).toMatch(/^workspace <module/);
});
