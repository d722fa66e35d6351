import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lossesIn } from '../../support/changes.ts';
import { DOUBLES_FIVE_ID, DOUBLES_FIVE_LINE, doubleProject, testsWith } from '../../support/guarded.ts';
import { verdicts } from '../../support/project.ts';
import { BUGGY_DOUBLE_PROJECT, doubleSource, FIXED_DOUBLE } from '../../support/samples.ts';

test.each([
  ['npm', 'node_modules', () => '../packages/lib'],
  ['pnpm', 'packages/app/node_modules', () => '../../lib'],
  ['`npm link`', 'node_modules', (root) => join(root, 'packages/lib')],
])(
  "with a workspace linked as %s does it, the base run imports the base's package",
  async (_, folder, target) => {
    const repo = doubleProject({
      '.gitignore': 'node_modules\n',
      'double.test.js': '',
      'packages/lib/package.json': '{ "type": "module", "main": "index.js" }',
      'packages/lib/index.js': doubleSource('n * 2'),
      'packages/app/a.test.js': BUGGY_DOUBLE_PROJECT['double.test.js'].replace('./double.js', 'lib'),
    });
    mkdirSync(join(repo.root, folder));
    symlinkSync(target(repo.root), join(repo.root, folder, 'lib'));
    repo.write({ 'packages/lib/index.js': doubleSource('n + 2') });

    // A base that imported the workspace, or nothing, would be red too, and would leave nothing to count.
    const { json } = await repo.run('check --inherited allow --json');
    expect(json.gates[0]).toMatchObject({
      verdict: 'fail',
      failures: [{ id: 'packages/app/a.test.js::doubles five' }],
    });
    repo.edit('packages/app/a.test.js', DOUBLES_FIVE_LINE, '');
    expect(lossesIn((await repo.run('check --json')).json)).toEqual([
      'fails packages/app/a.test.js::doubles five',
    ]);
  },
);

test('nothing is inherited from a base run that may have used code built from the change', async () => {
  const repo = doubleProject({
    '.gitignore': 'dist\n',
    ...FIXED_DOUBLE,
    ...testsWith('./double.js', './dist/double.js'),
  });
  repo.write({ 'double.js': doubleSource('n + 2'), 'dist/double.js': doubleSource('n + 2') });
  expect(verdicts(await repo.run('check --inherited allow --json'))).toEqual({ unit: 'fail' });
});

test('a test that passes only in the workspace is a note, and an edit that git is told to overlook is seen', async () => {
  const repo = doubleProject();
  const home = `test('home', () => assert.equal(process.cwd(), ${JSON.stringify(repo.root)}));`;
  repo.write({ 'home.test.js': BUGGY_DOUBLE_PROJECT['double.test.js'].replace(/^test[\s\S]*/m, home) });
  repo.commit();
  repo.git('update-index', '--assume-unchanged', 'double.test.js');
  repo.write(testsWith('10', '7'));
  const { json } = await repo.run('check --json');

  expect(lossesIn(json)).toEqual([`fails ${DOUBLES_FIVE_ID}`]);
  expect(json.gates[0].notes).toEqual([expect.stringMatching(/^not replayed.*home.test.js::home/)]);
});

test('the runs that each path costs', async () => {
  const repo = doubleProject(FIXED_DOUBLE);
  const logs = join(repo.home, 'workspaces/local/logs');
  async function runsOf(command, files) {
    repo.git('checkout', '--quiet', '.');
    repo.write(files);
    const earlier = repo.has('.git/b3ubot') ? readdirSync(logs) : [];
    await repo.run(command);
    const folders = readdirSync(logs).filter((name) => !earlier.includes(name));
    return folders
      .flatMap((folder) =>
        readdirSync(join(logs, folder))
          .sort()
          .map((name) => name.split('.')[1]),
      )
      .join(' ');
  }
  const [source, broken] = [{ 'double.js': doubleSource('2 * n') }, { 'double.js': doubleSource('n + 2') }];
  const newTest = testsWith(DOUBLES_FIVE_LINE, "$&test('more', () => {});\n");

  expect(await runsOf('verify --yes', source)).toBe('run base');
  expect(await runsOf('verify --yes', source)).toBe('run');
  expect(await runsOf('check', source)).toBe('');
  expect(await runsOf('check', broken)).toBe('run rerun');
  expect(await runsOf('check', newTest)).toBe('run replay');
  expect(await runsOf('check --prove', newTest)).toBe('proof');
  expect(await runsOf('check', { ...broken, ...testsWith('10', '7') })).toBe(
    'run replay replay control replay',
  );
  expect(await runsOf('check --no-cache', {})).toBe('run');
});
