import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lossesIn } from '../../support/changes.ts';
import { doubler, FIVE, TEST_OF_FIVE, testsWith } from '../../support/guarded.ts';
import { verdicts } from '../../support/project.ts';
import { DOUBLER, doubling, MENDED } from '../../support/samples.ts';

test.each([
  ['npm', 'node_modules', () => '../packages/lib'],
  ['pnpm', 'packages/app/node_modules', () => '../../lib'],
  ['`npm link`', 'node_modules', (root) => join(root, 'packages/lib')],
])(
  "with a workspace linked as %s does it, the base run imports the base's package",
  async (_, folder, target) => {
    const p = doubler({
      '.gitignore': 'node_modules\n',
      'double.test.js': '',
      'packages/lib/package.json': '{ "type": "module", "main": "index.js" }',
      'packages/lib/index.js': doubling('n * 2'),
      'packages/app/a.test.js': DOUBLER['double.test.js'].replace('./double.js', 'lib'),
    });
    mkdirSync(join(p.root, folder));
    symlinkSync(target(p.root), join(p.root, folder, 'lib'));
    p.write({ 'packages/lib/index.js': doubling('n + 2') });

    // A base that imported the workspace, or nothing, would be red too, and would leave nothing to count.
    const { json } = await p.run('check --inherited allow --json');
    expect(json.gates[0]).toMatchObject({
      verdict: 'fail',
      failures: [{ id: 'packages/app/a.test.js::doubles five' }],
    });
    p.edit('packages/app/a.test.js', TEST_OF_FIVE, '');
    expect(lossesIn((await p.run('check --json')).json)).toEqual([
      'fails packages/app/a.test.js::doubles five',
    ]);
  },
);

test('nothing is inherited from a base run that may have used code built from the change', async () => {
  const p = doubler({ '.gitignore': 'dist\n', ...MENDED, ...testsWith('./double.js', './dist/double.js') });
  p.write({ 'double.js': doubling('n + 2'), 'dist/double.js': doubling('n + 2') });
  expect(verdicts(await p.run('check --inherited allow --json'))).toEqual({ unit: 'fail' });
});

test('a test that passes only in the workspace is a note, and an edit that git is told to overlook is seen', async () => {
  const p = doubler();
  const home = `test('home', () => assert.equal(process.cwd(), ${JSON.stringify(p.root)}));`;
  p.write({ 'home.test.js': DOUBLER['double.test.js'].replace(/^test[\s\S]*/m, home) });
  p.commit();
  p.git('update-index', '--assume-unchanged', 'double.test.js');
  p.write(testsWith('10', '7'));
  const { json } = await p.run('check --json');

  expect(lossesIn(json)).toEqual([`fails ${FIVE}`]);
  expect(json.gates[0].notes).toEqual([expect.stringMatching(/^not replayed.*home.test.js::home/)]);
});

test('the runs that each path costs', async () => {
  const p = doubler(MENDED);
  const logs = join(p.home, 'workspaces/local/logs');
  async function runsOf(command, files) {
    p.git('checkout', '--quiet', '.');
    p.write(files);
    const earlier = p.has('.git/b3ubot') ? readdirSync(logs) : [];
    await p.run(command);
    const folders = readdirSync(logs).filter((name) => !earlier.includes(name));
    return folders
      .flatMap((folder) =>
        readdirSync(join(logs, folder))
          .sort()
          .map((name) => name.split('.')[1]),
      )
      .join(' ');
  }
  const [source, broken] = [{ 'double.js': doubling('2 * n') }, { 'double.js': doubling('n + 2') }];
  const newTest = testsWith(TEST_OF_FIVE, "$&test('more', () => {});\n");

  expect(await runsOf('verify --yes', source)).toBe('run base');
  expect(await runsOf('verify --yes', source)).toBe('run');
  expect(await runsOf('check', source)).toBe('');
  expect(await runsOf('check', broken)).toBe('run rerun');
  expect(await runsOf('check', newTest)).toBe('run replay');
  expect(await runsOf('check --prove', newTest)).toBe('run replay proof');
  expect(await runsOf('check', { ...broken, ...testsWith('10', '7') })).toBe('run replay replay');
  expect(await runsOf('check --no-cache', {})).toBe('run');
});
