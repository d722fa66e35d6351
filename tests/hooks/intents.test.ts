import { describe, expect, test } from 'vitest';
import { intentsOf } from '../../src/hooks/tool-use/intents.ts';

const ofTool = (name, input) => intentsOf({ name, input }, '/repo', { HOME: '/home/me', OUT: '/out' });
const ofShell = (command) => ofTool('Bash', { command });
const paths = (intents) => intents.map(({ kind, path }) => `${kind} ${path}`);

describe('a commit or push', () => {
  test.each([
    'git commit -m done',
    'git push origin HEAD',
    'npm test && git add -A && git commit -m "a; b"',
    'git add .\ngit commit -m done',
    'git add .\r\ngit commit\r\n',
    "# save it, as that is what's asked\ngit commit",
    'curl http://localhost/#top; git commit',
    'echo $#; git commit',
    'git \\\n  commit',
    'git -c user.name=x --no-pager commit',
    'GIT_AUTHOR_NAME=x env -u FOO timeout 5 /usr/bin/git commit 2>&1 | tail',
    'if git diff --quiet; then :; else git commit -a; fi',
    'bash -lc "git commit -m x"',
    "sh <<'EOF'\ngit commit\nEOF",
    'eval git commit',
    'echo $(git commit)',
    'echo `git commit`',
    'out="$(git commit -m x)"',
    'git commit -m "$(cat <<\'EOF\'\nSay "done (it\'s true)\n\ngit push\nEOF\n)"',
    "cat <<EOF\nit's text\nEOF\ngit commit",
    '(cd other && ls); git commit',
  ])('is seen in %j', (command) => {
    expect(ofShell(command)).toMatchObject([{ kind: 'publish', folder: '/repo' }]);
  });

  test.each([
    'grep "git commit" README.md',
    'echo git commit',
    "echo '$(git commit)'",
    'echo "one\ngit commit"',
    'git log --grep commit',
    'git stash push',
    'git commit --dry-run',
    'ls # git commit',
    'cat <<EOF\ngit commit\nEOF',
    'cat steps/step.1.txt .git/b3ubot/verifications.jsonl',
    'sed -n 1,5p steps/step.1.txt',
    'b3ubot check && b3ubot verify --yes && b3ubot next',
    'b3ubot accept --help',
    'b3ubot draft -m accept',
    '',
  ])('is not seen in %j, and nor is anything else', (command) => {
    expect(ofShell(command)).toEqual([]);
  });

  test.each([
    ['cd x && git commit', '/repo/x'],
    ['cd x; git -C ../y -C z push', '/repo/y/z'],
    ['cd ~/other && git commit', '/home/me/other'],
  ])('in %j is about %s', (command, folder) => {
    expect(ofShell(command)).toMatchObject([{ kind: 'publish', folder }]);
  });
});

test.each([
  'b3ubot accept',
  'npx -y b3ubot@latest ratify --yes',
  'pnpm exec b3ubot check --accept-test-changes',
  'yarn b3ubot verify --inherited=allow',
  'npm exec -- b3ubot verify --inherited allow',
  'node /opt/b3ubot/bin/b3ubot.cjs review --override "looks fine"',
  './node_modules/.bin/b3ubot review U1 --again',
  'b3ubot close --abandon',
  'b3ubot draft --amend',
  'b3ubot hook uninstall',
  'echo {} | b3ubot hook prompt',
])("%j is a person's decision", (command) => {
  expect(ofShell(command)).toMatchObject([{ kind: 'decide' }]);
});

test.each([
  ['echo x >> a 2>b', ['write /repo/a', 'write /repo/b']],
  ['echo x | tee -a $OUT/a', ['write /out/a']],
  ['cd steps && rm -f step.*', ['remove /repo/steps/step.*']],
  ['git rm -r steps', ['remove /repo/steps']],
  ['cp a b/', ['write /repo/b', 'write /repo/b/a']],
  ['mv a b', ['write /repo/b', 'write /repo/b/a', 'remove /repo/a']],
  ['sed -Ei.bak -f script a', ['write /repo/script', 'write /repo/a']],
  ["apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: a\n*** End Patch\nEOF", ['write /repo/a']],
])('%j touches %j', (command, expected) => {
  expect(paths(ofShell(command))).toEqual(expected);
});

test("each agent's editing tools name their files, and reading is nothing", () => {
  const patch =
    '*** Begin Patch\r\n*** Update File: a\r\n*** Move to: b\r\n+*** Add File: c\r\n*** End Patch';
  expect(paths(ofTool('apply_patch', { command: patch }))).toEqual(['write /repo/a', 'write /repo/b']);
  for (const name of ['Write', 'Edit', 'MultiEdit', 'write_file', 'replace', 'Delete']) {
    expect(paths(ofTool(name, { file_path: 'x/../a' }))).toEqual(['write /repo/a']);
  }
  expect(paths(ofTool('shell', { command: ['bash', '-lc', 'echo > a'] }))).toEqual(['write /repo/a']);
  expect(ofTool('Read', { file_path: 'a' })).toEqual([]);
  expect(ofTool('run_shell_command', { command: 'git push', dir_path: 'x' })).toMatchObject([
    { folder: '/repo/x' },
  ]);
});
