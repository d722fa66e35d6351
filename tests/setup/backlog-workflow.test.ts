import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { backlog, serving } from '../support/backlog.ts';
import { writeFiles } from '../support/folders.ts';
import { B3UBOT, project } from '../support/project.ts';
import { BUGGY_DOUBLE_PROJECT } from '../support/samples.ts';
import { needs } from '../support/toolchains.ts';

const WORKFLOW = '.github/workflows/b3ubot-backlog.yml';

test('the workflow installs the provider and takes its key, and actionlint finds nothing', async () => {
  needs('actionlint');
  const repo = project({ ...BUGGY_DOUBLE_PROJECT, 'b3ubot.yaml': 'provider: claude\n' });
  expect((await repo.run('init --ci github --backlog --json')).json.secrets).toEqual(['ANTHROPIC_API_KEY']);
  const input = repo.read(WORKFLOW);
  expect(input.match(/claude-code|secrets\.ANTHROPIC_API_KEY/g)).toHaveLength(4);
  expect(spawnSync('actionlint', ['-'], { input, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stdout: '',
  });
  expect((await repo.run('init --ci github --backlog')).code).toBe(2);
});

test('its jobs, each on a clone of its own, land units that are red together', async () => {
  needs('jq');
  const repo = backlog({ A: serving('a'), B: serving('b'), C: ['touch c', 'A'] });
  await repo.run('init --ci github --backlog');
  const { jobs } = parse(repo.read(WORKFLOW));
  const [temp, output] = [join(repo.outside, 'temp'), join(repo.outside, 'output')];
  mkdirSync(temp);
  writeFiles(repo.outside, { 'bin/b3ubot': `#!/bin/sh\nexec '${process.execPath}' '${B3UBOT}' "$@"\n` });
  async function runJob(name, UNIT = '') {
    const cwd = join(repo.outside, name + UNIT);
    repo.git('clone', '--quiet', '--no-local', '.', cwd);
    const runner = { RUNNER_TEMP: temp, GITHUB_OUTPUT: output, GITHUB_STEP_SUMMARY: output };
    const env = { ...repo.env, ...runner, PATH: `${repo.outside}/bin:${repo.env.PATH}`, ONTO: 'night', UNIT };
    for (const { run } of jobs[name].steps.filter((step) => step.run && !step.name.startsWith('Install')))
      await execa('bash', ['-eo', 'pipefail', '-c', run], { cwd, env, extendEnv: false, stdin: 'ignore' });
  }

  await runJob('plan');
  expect(readFileSync(output, 'utf8')).toBe('units=["A","B"]\n');
  await Promise.all(['A', 'B'].map((unit) => runJob('work', unit)));
  await runJob('land');
  expect(repo.subjects()).toEqual(['A: goal-A', 'B: goal-B', 'C: goal-C']);
  expect(repo.tasks()).toEqual(['A change', 'B change', 'B repair', 'C change']);
  expect(readFileSync(output, 'utf8')).toContain('3 landed');
});
