// Published projects at fixed revisions, each with a suite of several seconds.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { keptFolder, writeFiles } from './folder.js';
import { pythonPrefix, VERSIONS } from './peers.js';
import { commitAll } from './repositories.js';

const QUIET = { stdio: ['ignore', 'ignore', 'inherit'] };
const NETWORKX_TESTS = ['classes', 'readwrite', 'generators/tests/test_atlas.py'].map(
  (path) => `networkx/${path}`,
);
const HONO_TESTS = ['src/middleware', 'src/utils', 'src/helper'];

function cloned(copy, repository, revision, prepare) {
  return keptFolder(`${copy}-${repository.split('/')[1]}-${revision}`, (cwd) => {
    execFileSync('git', ['clone', '--quiet', `https://github.com/${repository}`, cwd], QUIET);
    execFileSync('git', ['checkout', '--quiet', '-B', 'main', revision], { cwd });
    execFileSync('git', ['remote', 'remove', 'origin'], { cwd });
    prepare(cwd);
    commitAll(cwd);
  });
}

function install(cwd, scripts) {
  const manifest = JSON.parse(readFileSync(join(cwd, 'package.json'), 'utf8'));
  const flags = ['--ignore-scripts', '--legacy-peer-deps', '--no-package-lock', '--no-audit', '--no-fund'];
  writeFiles(cwd, { 'package.json': { ...manifest, ...scripts } });
  execFileSync('npm', ['install', ...flags], { cwd, ...QUIET });
}

const gate = (check) => ({ 'b3ubot.yaml': { checks: { tests: { tier: 'T1', ...check } } } });

/** `copy` names a checkout, so that two parts do not share one. */
export function networkx(copy) {
  const python = pythonPrefix();
  const cwd = keptFolder(`${copy}-networkx-${VERSIONS.networkx}`, (folder) => {
    cpSync(join(python, 'lib/python3.12/site-packages/networkx'), join(folder, 'networkx'), {
      recursive: true,
    });
    writeFiles(folder, {
      '.gitignore': '__pycache__\n.pytest_cache\n',
      'README.md': '# NetworkX\n',
      'pytest.ini': '[pytest]\nxfail_strict = true\n',
      ...gate({ use: 'pytest', args: NETWORKX_TESTS }),
    });
    commitAll(folder);
  });
  return {
    name: 'NetworkX, pytest',
    cwd,
    env: { PATH: `${python}/bin:${process.env.PATH}` },
    bare: ['python3', '-m', 'pytest', ...NETWORKX_TESTS],
    leaf: ['networkx/readwrite/leda.py', '# An edit.\n'],
    bug: ['networkx/readwrite/leda.py', 'label=label[2:-2]', 'label=label[1:-2]'],
    newTest: (n) => [
      `networkx/classes/tests/test_new${n}.py`,
      `def test_new():\n    assert len("ab") == 2\n`,
    ],
    targets: {
      source: /^networkx\/(?:classes|readwrite)\/(?!tests).*\.py$/,
      data: /\.(?:gz|bz2|txt)$/,
      config: /conftest\.py$|^pytest\.ini$/,
    },
  };
}

export function hono(copy) {
  const vitest = ['vitest', '--run', '--project', 'main', '--coverage.enabled=false', ...HONO_TESTS];
  const cwd = cloned(copy, 'honojs/hono', '28a9c128', (folder) => {
    const command = vitest.join(' ');
    install(folder, {
      scripts: { test: command, wired: 'wireit' },
      wireit: { wired: { command, files: ['src/**', '*.ts', 'tsconfig*.json'], output: [] } },
      packageManager: 'npm@10.0.0',
    });
    writeFiles(folder, {
      ...gate({ use: 'vitest' }),
      'turbo.json': { tasks: { test: {} } },
      '.git/info/exclude': '.wireit\n.turbo\n',
    });
    execFileSync('git', ['rm', '--quiet', 'bun.lock'], { cwd: folder });
  });
  return {
    name: 'Hono, vitest',
    cwd,
    bare: ['npm', 'test'],
    selective: ['npm', 'test', '--', '--changed', '--passWithNoTests'],
    leaf: ['src/middleware/etag/index.ts', '// An edit.\n'],
    bug: ['src/middleware/etag/index.ts', 'status: 304', 'status: 200'],
    newTest: (n) => [`src/utils/new${n}.test.ts`, "it('is new', () => expect('ab').toHaveLength(2))\n"],
    folders: HONO_TESTS,
    targets: {
      source: /^src\/(?:middleware|utils|helper)\/(?!.*(?:test|types)\.).*\.tsx?$/,
      config: /^(?:vitest\.config\.ts|tsconfig(?:\.base)?\.json)$/,
    },
  };
}

export function gods(copy) {
  const cwd = cloned(copy, 'emirpasic/gods', '1d83d5a', (folder) =>
    writeFiles(folder, gate({ use: 'go_test' })),
  );
  const source = 'queues/circularbuffer/circularbuffer.go';
  return {
    name: 'GoDS, go test',
    cwd,
    bare: ['go', 'test', '-count=1', './...'],
    selective: ['go', 'test', './...'],
    leaf: [source, '// An edit.\n'],
    bug: [source, 'queue.full = true', 'queue.full = false'],
    newTest: (n) => [
      `utils/new${n}_test.go`,
      `package utils\n\nimport "testing"\n\nfunc TestNew${n}(t *testing.T) {\n\tif ToString(1) != "1" {\n\t\tt.Fail()\n\t}\n}\n`,
    ],
    targets: { source: /^(?!examples\/)(?!.*_test\.go).*\.go$/, config: /^go\.mod$/ },
  };
}

/** Its tests start its fixtures as programs. */
export function commander(copy) {
  const test = 'node --test tests/command.executableSubcommand*.test.js tests/help.s*.test.js';
  const cwd = cloned(copy, 'tj/commander.js', 'ba6d13dd', (folder) => {
    install(folder, { scripts: { test } });
    writeFiles(folder, gate({ use: 'node_test' }));
  });
  return {
    name: 'Commander, node --test',
    cwd,
    bare: ['npm', 'test'],
    targets: {
      source: /^lib\/.*\.js$/,
      'read by a child': /^tests\/fixtures[^/]*\//,
      config: /^package\.json$/,
    },
  };
}
