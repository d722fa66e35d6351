import { execSync } from 'node:child_process';
import { lstatSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/os/digest.ts';
import { writeFiles } from '../support/folders.ts';
import { answered, held, letGo } from '../support/hooks.ts';
import { B3UBOT, project } from '../support/project.ts';

const THEIRS =
  '{\n\t// mine\n\t"hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }] }\n}\n';

test('installing for every agent, twice, and uninstalling leaves the project as it was', async () => {
  const repo = project({ ...answered(), '.claude/settings.json': THEIRS });
  const first = await repo.run('hook install Claude-Code --json');
  expect(first.json).toMatchObject({ outcome: 'green', next: expect.stringContaining('/hooks') });
  expect(first.json.files).toEqual(
    expect.arrayContaining(['.claude/settings.json', '.claude/skills/b3ubot/SKILL.md']),
  );
  expect(repo.read('.claude/settings.json')).toMatch(/\/\/ mine.*say done.*hook stop --agent claude/s);
  expect((await repo.run('hook install claude --json')).json.files).toEqual([]);

  for (const agent of ['codex', 'gemini', 'cursor']) await repo.run(`hook install ${agent}`);
  await repo.run('hook uninstall codex');
  expect([repo.has('.codex'), repo.has('.agents/skills/b3ubot/SKILL.md')]).toEqual([false, true]);
  expect((await repo.run('hook uninstall')).code).toBe(0);
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(['.agents', '.gemini', '.cursor', '.claude/skills'].filter(repo.has)).toEqual([]);
});

test("the installed line runs the project's own copy with time for the gates, and says so if it is gone", async () => {
  const checks = { answer: { tier: 'T2', run: ['./gate.sh'], timeout: 1000 } };
  const repo = project({ ...answered({ checks }), '.gitignore': 'node_modules\n' });
  mkdirSync(join(repo.root, 'node_modules/.bin'), { recursive: true });
  symlinkSync(B3UBOT, join(repo.root, 'node_modules/.bin/b3ubot'));
  await repo.run('hook install claude');
  const [{ command, timeout }] = JSON.parse(repo.read('.claude/settings.json')).hooks.Stop[0].hooks;
  expect(command).toMatch(/^"\$CLAUDE_PROJECT_DIR"\/node_modules.* --deadline 2000 /);
  expect(timeout).toBe(2030);

  const options = {
    cwd: repo.outside,
    env: { ...repo.env, CLAUDE_PROJECT_DIR: repo.root },
    stdio: 'pipe',
  } as const;
  const stop = () => JSON.parse(execSync(`{ ${command}; } < payload.json`, options).toString());
  repo.write({ 'answer.txt': '7\n' });
  writeFiles(repo.outside, { 'payload.json': '{"session_id":"one"}' });
  expect(stop()).toEqual(held(/the answer is 7/));
  repo.write({ node_modules: null });
  expect(stop()).toEqual(letGo(/NOT VERIFIED, since b3ubot could not start/));
});

test("an older release's skill is replaced, and the person's edits and links are kept", async () => {
  const skill = '.claude/skills/b3ubot';
  const receipt = {
    schema: 1,
    files: { 'SKILL.md': sha256('old\n'), 'gone.md': sha256('old\n'), 'a.md': sha256('') },
  };
  const repo = project({
    'shared.json': '{ "disableAllHooks": true }',
    [`${skill}/.installed`]: JSON.stringify(receipt),
    [`${skill}/SKILL.md`]: 'old\r\n',
    [`${skill}/gone.md`]: 'old\n',
    [`${skill}/a.md`]: 'mine\n',
  });
  symlinkSync('../shared.json', join(repo.root, '.claude/settings.json'));

  const { output } = await repo.run('hook install claude');
  for (const warning of ['a.md was edited', 'turns all hooks off', 'no check is set up'])
    expect(output).toContain(warning);
  expect(repo.read(`${skill}/SKILL.md`)).toContain('b3ubot next');
  expect([repo.has(`${skill}/gone.md`), repo.read(`${skill}/a.md`)]).toEqual([false, 'mine\n']);
  expect(lstatSync(join(repo.root, '.claude/settings.json')).isSymbolicLink()).toBe(true);
  expect(repo.read('shared.json')).toContain('hook stop');
});

test('settings that cannot be read, an unknown agent and the home folder are refused with nothing written', async () => {
  const repo = project({ ...answered(), '.gemini/settings.json': '{\n"a": 1\n"b": 2\n}' });
  expect(await repo.run('hook install gemini')).toMatchObject({
    code: 2,
    output: expect.stringContaining('settings.json:3'),
  });
  expect(await repo.run('hook install clippy')).toMatchObject({
    code: 2,
    output: expect.stringContaining('claude, codex'),
  });
  expect((await repo.run('hook install claude', { env: { HOME: repo.root } })).output).toContain(
    'your home folder',
  );
  expect(repo.git('status', '--porcelain')).toBe('');
});
