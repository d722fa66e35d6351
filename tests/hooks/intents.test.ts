import { describe, expect, test } from 'vitest';
import { parseIntents } from '../../src/hooks/tool-use/intents.ts';

const ofTool = (name, input) => parseIntents({ name, input }, '/repo', { HOME: '/home/me', OUT: '/out' });
const all = (command) => ofTool('Bash', { command });
const ofShell = (command) =>
  all(command).filter(({ kind }) => !['look', 'execute', 'discard'].includes(kind));
const paths = (intents) => intents.map(({ kind, path }) => `${kind} ${path}`);

describe('a push', () => {
  test.each([
    'git push -m done',
    'git push origin HEAD',
    'npm test && git add -A && git push -m "a; b"',
    'git add .\ngit push -m done',
    'git add .\r\ngit push\r\n',
    "# save it, as that is what's asked\ngit push",
    'curl http://localhost/#top; git push',
    'echo $#; git push',
    'git \\\n  push',
    'git -c user.name=x --no-pager push',
    'GIT_AUTHOR_NAME=x env -u FOO timeout 5 /usr/bin/git push 2>&1 | tail',
    'if git diff --quiet; then :; else git push -a; fi',
    'bash -lc "git push -m x"',
    "sh <<'EOF'\ngit push\nEOF",
    'eval git push',
    'echo $(git push)',
    'echo `git push`',
    'out="$(git push -m x)"',
    'git push -m "$(cat <<\'EOF\'\nSay "done (it\'s true)\n\ngit push\nEOF\n)"',
    "cat <<EOF\nit's text\nEOF\ngit push",
    '(cd other && ls); git push',
  ])('is seen in %j', (command) => {
    expect(ofShell(command)).toMatchObject([{ kind: 'push', folder: '/repo' }]);
  });

  test.each([
    'grep "git push" README.md',
    'echo git push',
    "echo '$(git push)'",
    'echo "one\ngit push"',
    'git log --grep push',
    'git stash push',
    'git push --dry-run',
    'ls # git push',
    'cat <<EOF\ngit push\nEOF',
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
    ['cd x && git push', '/repo/x'],
    ['cd x; git -C ../y -C z push', '/repo/y/z'],
    ['cd ~/other && git push', '/home/me/other'],
  ])('in %j is about %s', (command, folder) => {
    expect(ofShell(command)).toMatchObject([{ kind: 'push', folder }]);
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
  expect(paths(ofTool('shell', { command: ['bash', '-lc', 'echo > a'] }).slice(0, 1))).toEqual([
    'write /repo/a',
  ]);
  expect(ofTool('Read', { file_path: 'a' })).toEqual([]);
  expect(ofTool('run_shell_command', { command: 'git push', dir_path: 'x' })).toMatchObject([
    { folder: '/repo/x' },
  ]);
});

test.each([
  ['git reset -q --hard HEAD~1', true],
  ['git clean -fd', true],
  ['git checkout -- .', true],
  ['git restore src', true],
  ['git stash -u', true],
  ['git switch -f main', true],
  ['git checkout -b task', false],
  ['git reset --soft HEAD~1', false],
  ['git stash pop', false],
])('whether %j may discard work: %s', (command, discards) => {
  expect(all(command).some(({ kind }) => kind === 'discard')).toBe(discards);
});

test.each([
  ['cat a | grep b && git status', false],
  ['sed -i s/a/b/ file', false],
  ['ls | xargs sed -i s/a/b/', true],
  ['npm run format', true],
])('whether %j may write files that it does not name: %s', (command, mayWrite) => {
  expect(all(command).some(({ kind }) => kind === 'execute')).toBe(mayWrite);
});
