import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withCheckCopy } from '../../src/repo/scratch/for-checks.ts';
import { withProviderCopy } from '../../src/repo/scratch/for-provider.ts';
import { locateWorkspace } from '../../src/repo/workspace.ts';
import { temporaryFolder, writeFiles } from '../support/folders.ts';
import { project } from '../support/project.ts';
import { makeVirtualenv } from '../support/python.ts';
import { needs } from '../support/toolchains.ts';

const read = (...parts) => readFileSync(join(...parts), 'utf8');
const sh = (script, cwd, env = process.env) =>
  execFileSync('sh', ['-ec', script], { cwd, env, encoding: 'utf8' });

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

/** Runs a script in a copy of the committed tree. */
async function inCopy(repo, script, { user = 'check', toolchain = {}, project = {} } = {}) {
  vi.stubEnv('TMPDIR', repo.outside);
  onTestFinished(() => void vi.unstubAllEnvs());
  const workspace = await locateWorkspace(repo.root, undefined);
  const tree = repo.git('rev-parse', 'HEAD^{tree}');
  const basics = { PATH: process.env.PATH, ...toolchain };
  if (user === 'provider')
    return withProviderCopy(workspace, tree, [], async (copy) => ({
      output: sh(script, copy.root, await copy.environment(basics)),
    }));
  const run = async (copy) => ({ output: sh(script, copy.root, copy.env), isFaithful: copy.isFaithful([]) });
  return withCheckCopy(workspace, tree, () => false, run, { toolchain: basics, project });
}

test.runIf(existsSync('/dev/shm')).each(['check', 'provider'])(
  "a %s's copy can be on another file system",
  async (user) => {
    const repo = { ...project({ 'own.txt': 'own\n' }), outside: temporaryFolder({}, '/dev/shm') };
    expect((await inCopy(repo, 'git show HEAD:own.txt', { user })).output).toBe('own\n');
  },
);

test.each(['check', 'provider'])("no link in a %s's copy leads to the person's files", async (user) => {
  const repo = project({ '.gitignore': 'node_modules\n', 'own.txt': 'own\n' });
  const away = temporaryFolder({ 'lib/a': 'lib\n', 'node_modules/peer/a': 'peer\n', 'store/a': 'store\n' });
  link(join(away, 'lib'), join(repo.root, 'tracked'));
  link(join(repo.root, 'own.txt'), join(repo.root, 'absolute'));
  repo.commit();
  link(join(away, 'lib'), join(repo.root, 'node_modules/.pnpm/x/node_modules/lib'));
  link(join(away, 'store'), join(repo.root, 'app/node_modules'));
  link(join(repo.root, 'own.txt'), join(away, 'lib/back'));
  const paths =
    'tracked/a absolute node_modules/.pnpm/x/node_modules/lib/back app/node_modules/a tracked/../node_modules/peer/a';
  const script = `git reset -q --hard; cat ${paths}; for path in ${paths}; do echo spoilt > $path; done`;

  for (const _ of ['new', 'kept'])
    expect((await inCopy(repo, script, { user })).output).toBe('lib\nown\nown\nstore\npeer\n');
  expect(sh('cat lib/a store/a node_modules/peer/a', away) + repo.read('own.txt')).toBe(
    'lib\nstore\npeer\nown\n',
  );
});

test('kept packages follow the workspace, and keep no edit of an earlier run', async () => {
  const repo = project({ '.gitignore': 'node_modules\n' });
  repo.write({ 'node_modules/x/deep/a': 'a', 'node_modules/x/deep/b': 'b', 'node_modules/x/same': '' });
  const stamp = 'node -p "fs.statSync(\'node_modules/x/same\').ctimeMs"';
  const first = await inCopy(repo, `${stamp}; cd node_modules/x/deep; printf z > a; printf c > c`);
  repo.write({ 'node_modules/x/deep/b': 'B' });
  expect((await inCopy(repo, `${stamp}; cat node_modules/x/deep/*`)).output).toBe(`${first.output}aB`);
  repo.write({ node_modules: null });
  expect((await inCopy(repo, 'ls')).output).toBe('');
});

test('paths in ignored files and in variables name private copies, and system paths stay', async () => {
  const repo = project({ '.gitignore': '.env\n*.db\n' });
  const home = temporaryFolder({ 'a.db': 'a', 'my data/b.db': 'b', 'my data/c.db': 'c', 'd.db': 'd' });
  vi.stubEnv('HOME', home);
  const settings = [
    'A=~/a.db',
    `B="sqlite:///${home}/my data/b.db"`,
    `C=file://${home}/my%20data/c.db?mode=rw`,
    `E=${repo.root}/e.db`,
    'REST="/bin/sh /tmp /api/users http://host/tmp"',
  ];
  repo.write({ '.env': settings.join('\n'), 'e.db': 'e' });
  const script = `. ./.env; C=$(echo "$C" | sed 's,file://,,; s/%20/ /; s/?.*//'); B=$(echo "$B" | cut -c11-)
    for path in "$A" "$B" "$C" "$D" "$E"; do cat "$path"; echo spoilt > "$path"; done; echo " $REST"`;

  expect(await inCopy(repo, script, { project: { D: join(home, 'd.db') } })).toEqual({
    output: 'abcde /bin/sh /tmp /api/users http://host/tmp\n',
    isFaithful: true,
  });
  expect(sh('cat a.db my*/* d.db', home) + repo.read('e.db')).toBe('abcde');
});

test("a file that is yet to be made in the person's folder is made beside the copy", async () => {
  const repo = project({ '.gitignore': '.env\n' });
  const away = temporaryFolder({ 'logs/old': '', 'stages/dev.db': 'dev' });
  repo.write({ '.env': `STAGE=dev\nLOG=${away}/logs/new\nDB=${away}/stages/$STAGE.db\n` });
  expect((await inCopy(repo, '. ./.env; cat $DB; echo spoilt | tee $LOG > $DB')).output).toBe('dev');
  expect(sh('ls logs; cat stages/dev.db', away)).toBe('old\ndev');
});

test('what is too large to bring is out of reach, and the run is not faithful', async () => {
  const repo = project({ '.gitignore': 'data\n' });
  const away = temporaryFolder({ huge: '' });
  truncateSync(join(away, 'huge'), 300 * 1024 * 1024);
  link(away, join(repo.root, 'data'));
  expect(await inCopy(repo, 'ls data/; echo new > data/new')).toEqual({ output: '', isFaithful: false });
  expect(sh('ls', away)).toBe('huge\n');
});

test.each([
  ['check', 'in the workspace'],
  ['check', 'outside'],
  ['provider', 'outside'],
])("a %s's copy has its own virtualenv, for one %s", async (user, where) => {
  needs('python');
  const repo = project({ 'src/lib.py': 'TREE = "base"' });
  const python = makeVirtualenv(where === 'outside' ? temporaryFolder() : repo.root);
  const virtualenv = dirname(dirname(python));
  const packages = sh(`${python} -c 'import site; print(site.getsitepackages()[0])'`).trim();
  writeFiles(packages, { 'lib.pth': `${repo.root}/src\n` });
  const tool = `#!${python}\nimport lib, sys\nprint(lib.TREE)\nopen(sys.prefix + "/mark", "w").write("spoilt")`;
  writeFiles(virtualenv, { 'bin/tool': tool, mark: 'mine' });
  repo.write({ 'src/lib.py': 'TREE = "work"' });
  const toolchain = { PATH: `${virtualenv}/bin:${process.env.PATH}` };
  const script = 'tool; . "$(dirname "$(command -v tool)")/activate"; cat "$VIRTUAL_ENV/mark"';

  expect((await inCopy(repo, script, { user, toolchain })).output).toBe('base\nspoilt');
  expect(read(virtualenv, 'mark')).toBe('mine');
});

test("the copy's repository has its own tree's objects and none of the person's others", async () => {
  const repo = project({ 'a.txt': 'old' });
  const old = repo.git('rev-parse', 'HEAD:a.txt');
  repo.write({ 'a.txt': 'new' });
  repo.commit();
  const script = `git show HEAD:a.txt; git cat-file -e ${old} || echo ' only'; grep -rl '${repo.root}' .git || true`;
  expect((await inCopy(repo, script, { user: 'provider' })).output).toBe('new only\n');
});

test("an agent's installs do not reach the activated virtualenv", async () => {
  const repo = project({ 'gate.sh': 'test -e mended' });
  const virtualenv = temporaryFolder({
    'pyvenv.cfg': '',
    'bin/install-it': '#!/bin/sh\necho new > "$(dirname "$0")/../installed"',
  });
  repo.env.PATH = `${virtualenv}/bin:${repo.env.PATH}`;
  repo.agent('install-it && touch mended', { checks: { gate: { run: ['sh', 'gate.sh'] } } });
  await repo.run('verify --yes');
  expect([repo.has('mended'), sh('ls', virtualenv)]).toEqual([true, 'bin\npyvenv.cfg\n']);
});
