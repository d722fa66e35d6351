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
  const p = project({ ...answered(), '.claude/settings.json': THEIRS });
  const first = await p.run('hook install Claude-Code --json');
  expect(first.json).toMatchObject({ outcome: 'green', next: expect.stringContaining('/hooks') });
  expect(first.json.files).toEqual(
    expect.arrayContaining(['.claude/settings.json', '.claude/skills/b3ubot/SKILL.md']),
  );
  expect(p.read('.claude/settings.json')).toMatch(/\/\/ mine.*say done.*hook stop --agent claude/s);
  expect((await p.run('hook install claude --json')).json.files).toEqual([]);

  for (const agent of ['codex', 'gemini', 'cursor']) await p.run(`hook install ${agent}`);
  await p.run('hook uninstall codex');
  expect([p.has('.codex'), p.has('.agents/skills/b3ubot/SKILL.md')]).toEqual([false, true]);
  expect((await p.run('hook uninstall')).code).toBe(0);
  expect(p.git('status', '--porcelain')).toBe('');
  expect(['.agents', '.gemini', '.cursor', '.claude/skills'].filter(p.has)).toEqual([]);
});

test("the installed line runs the project's own copy with time for the gates, and says so if it is gone", async () => {
  const checks = { answer: { tier: 'T2', run: ['./gate.sh'], timeout: 1000 } };
  const p = project({ ...answered({ checks }), '.gitignore': 'node_modules\n' });
  mkdirSync(join(p.root, 'node_modules/.bin'), { recursive: true });
  symlinkSync(B3UBOT, join(p.root, 'node_modules/.bin/b3ubot'));
  await p.run('hook install claude');
  const [{ command, timeout }] = JSON.parse(p.read('.claude/settings.json')).hooks.Stop[0].hooks;
  expect(command).toMatch(/^"\$CLAUDE_PROJECT_DIR"\/node_modules.* --deadline 2000 /);
  expect(timeout).toBe(2030);

  const options = { cwd: p.outside, env: { ...p.env, CLAUDE_PROJECT_DIR: p.root }, stdio: 'pipe' } as const;
  const stop = () => JSON.parse(execSync(`{ ${command}; } < payload.json`, options).toString());
  p.write({ 'answer.txt': '7\n' });
  writeFiles(p.outside, { 'payload.json': '{"session_id":"one"}' });
  expect(stop()).toEqual(held(/the answer is 7/));
  p.write({ node_modules: null });
  expect(stop()).toEqual(letGo(/NOT VERIFIED, since b3ubot could not start/));
});

test("an older release's skill is replaced, and the person's edits and links are kept", async () => {
  const skill = '.claude/skills/b3ubot';
  const receipt = {
    schema: 1,
    files: { 'SKILL.md': sha256('old\n'), 'gone.md': sha256('old\n'), 'a.md': sha256('') },
  };
  const p = project({
    'shared.json': '{ "disableAllHooks": true }',
    [`${skill}/.installed`]: JSON.stringify(receipt),
    [`${skill}/SKILL.md`]: 'old\r\n',
    [`${skill}/gone.md`]: 'old\n',
    [`${skill}/a.md`]: 'mine\n',
  });
  symlinkSync('../shared.json', join(p.root, '.claude/settings.json'));

  const { output } = await p.run('hook install claude');
  for (const warning of ['a.md was edited', 'turns all hooks off', 'no check is set up'])
    expect(output).toContain(warning);
  expect(p.read(`${skill}/SKILL.md`)).toContain('b3ubot next');
  expect([p.has(`${skill}/gone.md`), p.read(`${skill}/a.md`)]).toEqual([false, 'mine\n']);
  expect(lstatSync(join(p.root, '.claude/settings.json')).isSymbolicLink()).toBe(true);
  expect(p.read('shared.json')).toContain('hook stop');
});

test('settings that cannot be read, an unknown agent and the home folder are refused with nothing written', async () => {
  const p = project({ ...answered(), '.gemini/settings.json': '{\n"a": 1\n"b": 2\n}' });
  expect(await p.run('hook install gemini')).toMatchObject({
    code: 2,
    output: expect.stringContaining('settings.json:3'),
  });
  expect(await p.run('hook install clippy')).toMatchObject({
    code: 2,
    output: expect.stringContaining('claude, codex'),
  });
  expect((await p.run('hook install claude', { env: { HOME: p.root } })).output).toContain(
    'your home folder',
  );
  expect(p.git('status', '--porcelain')).toBe('');
});
