import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { answerReply, WRONG_ANSWER_PROJECT } from '../support/samples.ts';
import { verifyingUnit } from '../support/units.ts';

const CONFIG = { checks: { answer: { tier: 'T2', run: ['sh', 'gate.sh'] } } };
const stepsText = (repo) =>
  readdirSync(join(repo.root, 'steps'))
    .map((name) => repo.read(`steps/${name}`))
    .join('\n');

test('keys from any ignored file, a shortened one and one that a check makes reach no prompt and no evidence', async () => {
  const repo = await verifyingUnit({
    '.gitignore': 'local/\n*.token\n',
    'local/deep/app.json': '{ "apiKey": "barley-one-2209" }\n',
    'local/long': 'q7Zr2LmX9vKd4TnB8wYc1HsF6gPj3RaE\n',
    'gate.sh': `#!/bin/sh
grep -qx 42 answer.txt && exit
echo "barley-$(cat answer.txt)-made-2209" > new.token
echo "error: $(cat local/deep/app.json new.token) $(cut -c1-12 local/long)..."; exit 1\n`,
  });
  repo.script({ 'repair-1': answerReply(42) });
  await repo.run('verify --yes --provider mock');
  expect((await repo.run('close')).code).toBe(0);

  expect(repo.calls()[0].prompt).toContain('[masked] [masked]...');
  expect(repo.calls()[0].prompt + stepsText(repo)).not.toMatch(/barley-(one|\d)|q7Zr2L/);
});

test.each([
  ['drops the rule', 'echo other > .gitignore', 4],
  ['deletes the rules', 'rm .gitignore', 4],
  ['overrules it below', "echo '!*.env' > app/.gitignore", 4],
  ['only adds a rule', 'echo other >> .gitignore', 0],
])('a repair that %s', async (_, script, exit) => {
  const repo = project({
    ...WRONG_ANSWER_PROJECT,
    '.gitignore': '*.env\n',
    'app/a.txt': '',
    'app/prod.env': 'A=1\n',
  });
  repo.write({ 'cache/.gitignore': '*\n', 'cache/entry': '' });
  repo.agent(`echo 42 > answer.txt; ${script}`, CONFIG);
  expect((await repo.run('verify --yes')).code).toBe(exit);
  expect(repo.git('check-ignore', 'app/prod.env')).toBe('app/prod.env');
});

test('a file that was only there for one pass is named in the evidence, and not quoted', async () => {
  const repo = await verifyingUnit({ 'gate.sh': '#!/bin/sh\ncat *.csv; grep -qx 42 answer.txt\n' });
  repo.write({ 'people.csv': 'error: Ada Barley\n' });
  expect((await repo.run('verify --yes')).output).toContain('Ada Barley');
  repo.write({ 'people.csv': null, 'answer.txt': '42\n' });
  await repo.run('verify --yes');
  expect((await repo.run('close')).code).toBe(0);

  expect(stepsText(repo)).toContain('added people.csv');
  expect(stepsText(repo)).not.toContain('Barley');
});

test("a key in a submodule's ignored file is masked", async () => {
  const inner = project({ '.gitignore': 'local.ini\n' });
  const repo = project({ 'gate.sh': 'cat inner/local.ini; exit 1\n', 'b3ubot.yaml': JSON.stringify(CONFIG) });
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', inner.root, 'inner');
  repo.commit();
  repo.write({ 'inner/local.ini': 'password = barley-one-2209\n' });
  expect((await repo.run('check')).output).toContain('password = [masked]');
});
