import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { temporaryFolder, writeFiles } from '../support/folders.ts';
import { project } from '../support/project.ts';
import {
  BUGGY_DOUBLE_PROJECT,
  doubleSource,
  FIXED_DOUBLE,
  WRONG_ANSWER_PROJECT,
} from '../support/samples.ts';
import { cloneOf, inShell } from '../support/shell.ts';

const WORKFLOW = '.github/workflows/b3ubot.yml';
const PULL_REQUEST = { GITHUB_ACTIONS: 'true', GITHUB_BASE_REF: 'main' };

function checksNamed(...names) {
  const checks = names.map((name) => `  ${name}: { tier: T2, run: [sh, gate.sh, ${name}] }\n`);
  return { 'answer.txt': '42\n', 'b3ubot.yaml': `checks:\n${checks.join('')}` };
}

function openPullRequest(repo, changes) {
  repo.git('switch', '--quiet', '--create', 'change');
  repo.write(changes);
  repo.commit();
}

/** The workflow's own scripts: each gate in a clone of its own, and the merge with no checkout at all. */
async function runWorkflow(repo, gates, { accept, recalled }) {
  const { gate, verdict } = parse(repo.read(WORKFLOW)).jobs;
  const scriptOf = (name) => [...gate.steps, ...verdict.steps].find((step) => step.name === name).run;
  const artifacts = temporaryFolder();
  const summary = join(artifacts, 'summary.md');
  const shared = { ...PULL_REQUEST, GITHUB_STEP_SUMMARY: summary, RUNNER_TEMP: artifacts };
  if (recalled) writeFiles(artifacts, { 'b3ubot-accepted.json': recalled });
  await Promise.all(
    gates.map((id, index) =>
      inShell(repo, scriptOf('Run the gate'), {
        cwd: cloneOf(repo, `runner-${index}-${basename(artifacts)}`),
        env: { ...shared, GATE: id, PART: String(index), ACCEPT: String(accept) },
      }),
    ),
  );
  const merged = await inShell(repo, scriptOf('Merge the results'), { cwd: artifacts, env: shared });
  if (accept) await inShell(repo, scriptOf('Note what the label accepted'), { cwd: artifacts, env: shared });
  await inShell(repo, scriptOf('Say how test changes are accepted'), { cwd: artifacts, env: shared });
  return { ...merged, artifacts, summary: readFileSync(summary, 'utf8') };
}

test("CI shows the author's reason, and the label holds until that test changes again", async () => {
  const config = JSON.stringify({ checks: { unit: { use: 'node_test' } } });
  const repo = project({ ...BUGGY_DOUBLE_PROJECT, ...FIXED_DOUBLE, 'b3ubot.yaml': config });
  await repo.run('init --ci github');
  repo.commit();
  const capped = (limit) => ({
    'double.js': doubleSource(`Math.min(n * 2, ${limit})`),
    'double.test.js': BUGGY_DOUBLE_PROJECT['double.test.js'].replace('10', limit),
  });
  openPullRequest(repo, capped(8));
  expect((await repo.run('accept -m capped')).output).toMatch(/Commit steps\/accepted\.\w+\.txt/);
  repo.commit();
  const run = (options) => runWorkflow(repo, ['unit'], options);

  const held = await run({ accept: false });
  expect(held.code).toBe(3);
  expect(held.summary).toMatch(/Look at: 1 test change[\s\S]*reason: capped/);
  expect(readFileSync(join(held.artifacts, 'gate-0.json'), 'utf8')).not.toContain('b3ubot accept');
  const recalled = readFileSync(
    join((await run({ accept: true })).artifacts, 'b3ubot-accepted.json'),
    'utf8',
  );

  repo.write({ 'README.md': 'Words.\n' });
  repo.commit();
  expect((await run({ accept: false, recalled })).code).toBe(0);
  repo.write(capped(6));
  repo.commit();
  const again = await run({ accept: false, recalled });
  expect(again.code).toBe(3);
  expect(again.summary).not.toContain('reason: capped');
});

test('the generated matrix holds back a pull request that drops a check, until the label accepts it', async () => {
  // One check has the name of the gate that b3ubot adds.
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...checksNamed('unit', 'policy', 'dropped') });
  const config = repo.read('b3ubot.yaml');
  expect((await repo.run('init --ci github --json')).json).toMatchObject({
    workflow: WORKFLOW,
    config: null,
  });
  expect(repo.read('b3ubot.yaml')).toBe(config);
  repo.commit();
  openPullRequest(repo, checksNamed('unit', 'policy'));

  const held = await runWorkflow(repo, ['unit', 'policy'], { accept: false });
  expect(held.code).toBe(3);
  expect(held.summary.match(/\*\*Needs a person\.\*\* 2 of 3 gates passed/g)).toHaveLength(1);
  expect(held.summary).toContain('adds the label');
  expect(held.output.match(/^::error .*/gm)).toEqual([expect.stringMatching(/file=b3ubot.yaml::.*dropped/)]);
  expect(readFileSync(join(held.artifacts, 'report.html'), 'utf8')).toContain('origin/main');

  const accepted = await runWorkflow(repo, ['unit', 'policy'], { accept: true });
  expect(accepted.code).toBe(0);
  expect(accepted.summary).not.toContain('adds the label');
  expect(accepted.summary).toMatch(/\*\*accepted\*\*: .*dropped/);

  const short = await repo.run('report --merge gate-0.json --json', { cwd: accepted.artifacts });
  expect([short.code, short.json.message]).toEqual([2, 'no file has a result for policy']);
});

test('init --ci writes a first config too, and never overwrites a workflow', async () => {
  const repo = project(BUGGY_DOUBLE_PROJECT);
  expect((await repo.run('init --ci github')).stdout).toMatch(/^Wrote b3ubot.yaml.*\nWrote \.github/s);
  repo.write({ [WORKFLOW]: '# mine' });
  expect([(await repo.run('init --ci github')).code, repo.read(WORKFLOW)]).toEqual([2, '# mine']);
});

test('a shallow clone is refused with a command that mends it', async () => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...checksNamed('unit') });
  openPullRequest(repo, { 'notes.txt': 'a change\n' });
  const cwd = cloneOf(repo, 'shallow', '--depth', '1');
  const env = { SYSTEM_PULLREQUEST_TARGETBRANCH: 'refs/heads/main' };

  const refused = await repo.run('check --json', { cwd, env });
  expect(refused.code).toBe(2);
  await inShell(repo, refused.json.next, { cwd });
  expect((await repo.run('check --json', { cwd, env })).json).toMatchObject({
    outcome: 'green',
    base_commit: repo.git('rev-parse', 'main'),
  });
});

test("b3ubot's own output is no change to the tree, until someone edits it", async () => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...checksNamed('a', 'b') });
  const { code, output } = await inShell(
    repo,
    `b3ubot check --gate a --json > a.json
    b3ubot check --gate b --json > b.json
    b3ubot check > check.log
    b3ubot report --output report.html
    b3ubot report --merge a.json b.json`,
  );
  expect(code, output).toBe(0);
  expect((await repo.run('report --json')).json).toMatchObject({ outcome: 'green', files: [] });

  repo.write({ 'a.json': '{}' });
  expect((await repo.run('report --json')).json).toMatchObject({
    outcome: null,
    caveat: 'The tree has changed since.',
  });
});

test("a test's name and a diff stay text in the log, the summary, JUnit and HTML", async () => {
  const hostile = '\u001b[2J]]><script>x</script>##[error]forged';
  const repo = project({ ...BUGGY_DOUBLE_PROJECT, ...FIXED_DOUBLE });
  openPullRequest(repo, {
    'more.test.js': `import { test } from 'node:test';
// ${hostile}
test(${JSON.stringify(hostile)}, () => { throw new Error('no'); });
`,
  });
  const summary = join(repo.outside, 'summary.md');
  const job = await repo.run('check', { env: { ...PULL_REQUEST, GITHUB_STEP_SUMMARY: summary } });
  const [junit, html] = await Promise.all(
    ['junit', 'html'].map((format) => repo.run(`report --format ${format}`)),
  );

  expect(job.code).toBe(1);
  expect(job.stderr).toMatch(/^::error title=.*,file=more.test.js,line=3::/);
  expect(job.stdout).not.toContain('##[');
  for (const text of [job.output, readFileSync(summary, 'utf8'), junit.stdout, html.stdout]) {
    expect(text).toContain('forged');
    expect(text).not.toContain('\u001b');
  }
  expect(junit.stdout + html.stdout).not.toMatch(/<script|]]>/);
});
