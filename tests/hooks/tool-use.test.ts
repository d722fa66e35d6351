import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { judgeToolUse } from '../../src/hooks/tool-use/tool-use.ts';
import { project } from '../support/project.ts';
import { stepWith, WRONG_ANSWER_PROJECT } from '../support/samples.ts';
import { ratifiedUnit } from '../support/units.ts';

/** The reason of a denial, or "allowed". */
async function answerTo(repo, call, cwd = repo.root) {
  const tool =
    typeof call === 'string' ? { name: 'Bash', input: { command: call } } : { name: 'Write', input: call };
  const reply = await judgeToolUse({
    agent: 'claude',
    payload: { tool, conversation: '' },
    cwd,
    shell: repo.env,
  });
  return reply.reason ?? 'allowed';
}

test('a checkpoint is free, and a push waits until the command that it names has verified the tree', async () => {
  const repo = await ratifiedUnit();
  repo.write({ 'answer.txt': '42\n' });
  expect(await answerTo(repo, 'git commit -am checkpoint')).toBe('allowed');
  const denial = await answerTo(repo, 'git commit -am done && git push');
  expect(denial).toContain('U1 is open, and this tree is not verified');
  expect(await answerTo(repo, `git -C ${project().root} push`)).toBe('allowed');
  expect(await answerTo(repo, 'git push origin --delete old')).toBe('allowed');
  expect(await answerTo(repo, 'b3ubot run --yes')).toBe('allowed');

  expect((await repo.run(/own: b3ubot (.*)/.exec(denial)[1])).code).toBe(0);
  expect(await answerTo(repo, 'git push')).toMatch(/differs in answer.txt/);
  expect(await answerTo(repo, 'git commit -am done && git push')).toBe('allowed');
  expect(await answerTo(repo, 'echo 7 > answer.txt && git commit -am done && git push')).toMatch(
    /of its own/,
  );
  repo.write({ 'answer.txt': '43\n' });
  repo.commit();
  expect(await answerTo(repo, 'git push')).toMatch(/not verified/);
});

test('evidence, frozen steps and the hooks are guarded, and nothing beside them', async () => {
  const repo = await ratifiedUnit({
    'steps/step.2.txt':
      'step.2.txt -- old\n\n## (0) Status\n\n    ENGINE CLOSE RECORD\n    | state: CLOSED\n',
    '.claude/settings.json': '{"hooks":{"Stop":[{"hooks":[{"command":"b3ubot hook stop"}]}]}}',
  });
  const link = join(repo.outside, 'link');
  symlinkSync(repo.root, link);
  const denied = [
    [{ file_path: 'steps/step.1.txt' }, /frozen.*b3ubot draft --amend U1/],
    [{ file_path: `${link}/steps/step.1.txt` }, /frozen/],
    [{ file_path: 'steps/step.2.txt' }, /finished work/],
    [{ file_path: 'steps/step.3.txt', content: 'ENGINE VERIFICATION RECORD' }, /only b3ubot writes/],
    [{ file_path: 'steps/step.1.verification.dag' }, /is evidence/],
    [{ file_path: '.claude/settings.json' }, /holds the hooks/],
    ['echo {} >> .git/b3ubot/verifications.jsonl', /\.git\/b3ubot is evidence/],
    ['rm -rf .git', /is evidence/],
    ['cd steps && sed -i s/a/b/ *.1.*', /frozen/],
    ['git rm -r steps', /frozen/],
    ['rm -rf *', /frozen/],
    ['mv .claude elsewhere', /holds the hooks/],
  ];
  for (const [call, reason] of denied)
    expect(await answerTo(repo, call), JSON.stringify(call)).toMatch(reason);

  const allowed = [
    { file_path: 'steps/step.3.txt', content: 'A new plan.' },
    { file_path: 'features/steps/step.1.txt' },
    { file_path: 'steps/login.py' },
    { file_path: 'docs/records.md', content: 'ENGINE VERIFICATION RECORD' },
    { file_path: '.gemini/settings.json' },
    'cp steps/step.1.txt .git/b3ubot/trail.jsonl /tmp',
    'rm -rf build/* .git/index.lock steps/*.bak',
  ];
  for (const call of allowed) expect(await answerTo(repo, call), JSON.stringify(call)).toBe('allowed');

  repo.env.B3UBOT_HOME = join(repo.outside, 'home');
  expect(await answerTo(repo, 'tee $B3UBOT_HOME/findings.jsonl')).toMatch(/is evidence/);
});

test('with no unit open a push is free, but approving a plan is not', async () => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...stepWith(['[T2:gate.sh]']) });
  expect(await answerTo(repo, 'git push')).toBe('allowed');
  expect(await answerTo(repo, { file_path: 'steps/step.1.txt' })).toBe('allowed');
  expect(await answerTo(repo, 'b3ubot run --yes')).toMatch(
    /would approve the plan.*own terminal: b3ubot run --yes/,
  );
  repo.env.API_TOKEN = 'k9Xq2LmZ81vRt5Wb';
  const denial = await answerTo(repo, 'b3ubot review --override "$API_TOKEN"');
  expect(denial).toContain('overrides the review');
  expect(denial).not.toContain(repo.env.API_TOKEN);
});
