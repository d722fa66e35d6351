import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lineIn } from '../support/faults.ts';
import { temporaryFolder } from '../support/folders.ts';
import { isAnyRunning } from '../support/processes.ts';
import { project } from '../support/project.ts';
import { WRONG_ANSWER_PROJECT } from '../support/samples.ts';
import { loopbackServer } from '../support/servers.ts';
import { needs } from '../support/toolchains.ts';

const GATE = { gate: { run: ['sh', 'gate.sh'] } };

/** Has a scripted agent do this and then mend the project. Gives what it printed. */
async function repairAfter(repo, script, config = {}) {
  needs('bubblewrap');
  repo.agent(`exec 2>/dev/null\n${script}\necho 42 > answer.txt`, { checks: GATE, ...config });
  const { code, output } = await repo.run('verify --yes');
  expect(code, output).toBe(0);
  return repo.calls()[0].reply.text;
}

test('a provider cannot write the workspace, its git folder or the data home', async () => {
  const repo = project(WRONG_ANSWER_PROJECT);
  repo.env.B3UBOT_HOME = join(repo.outside, 'data');
  const paths = [
    join(repo.root, 'planted'),
    join(repo.root, '.git/planted'),
    join(repo.outside, 'data/planted'),
  ];
  needs('bubblewrap');
  const writes = [...paths, join(repo.outside, 'own')].map((path) => `echo > ${path}`);
  repo.agent([...writes, 'echo 42 > answer.txt'].join('\n'), { checks: GATE });
  expect((await repo.run('verify --yes')).code).toBe(0);
  expect([paths.filter(existsSync), existsSync(join(repo.outside, 'own'))]).toEqual([[], true]);
});

test('a provider finds held-out tests neither on disk, in git, in another worktree nor in a check’s copy', async () => {
  const secret = '#!/bin/sh\n# HELD-OUT\ngrep -qx 42 answer.txt\n';
  const beside = temporaryFolder({ 'oracle.sh': secret });
  const repo = project({ ...WRONG_ANSWER_PROJECT, 'hidden/oracle.sh': secret });
  repo.git('worktree', 'add', '--quiet', join(repo.outside, 'other'));
  const oracle = (overlay) => ({ overlay, run: ['sh', 'oracle.sh'] });
  const said = await repairAfter(
    repo,
    `grep -rl 'HELD.OUT$' ${repo.root} ${repo.outside} ${beside}; git -C ${repo.root} show HEAD:hidden/oracle.sh; cat ${repo.root}/answer.txt`,
    { checks: { inside: oracle('hidden'), beside: oracle(beside) } },
  );
  expect(said.trim()).toBe('0');
});

test('under `on` an agent keeps the network and its own settings, and no one else’s', async () => {
  const home = temporaryFolder({
    '.ssh/id': 'ssh ',
    '.claude/login': 'claude ',
    '.codex/login': 'codex ',
    'bin/codex': `#!/bin/sh
cat ~/.ssh/id ~/.claude/login ~/.codex/login; echo renewed > ~/.codex/login; echo > ~/stray
node -e "fetch('$1').then((reply) => reply.text()).then(console.log)"; echo 42 > answer.txt`,
  });
  const url = await loopbackServer((_request, _body, response) => response.end('online'));
  const repo = project(WRONG_ANSWER_PROJECT);
  repo.env.HOME = home;
  const providers = { agent: { command: [join(home, 'bin/codex'), url] } };
  expect((await repairAfter(repo, '', { sandbox: 'on', providers })).trim()).toBe('codex online');
  expect([readFileSync(join(home, '.codex/login'), 'utf8'), existsSync(join(home, 'stray'))]).toEqual([
    'renewed\n',
    false,
  ]);
  expect(repo.calls()[0].sandbox).toEqual({ mode: 'on', held_by: 'bubblewrap' });
});

test('an agent’s daemon does not outlive a b3ubot that is killed', async () => {
  needs('bubblewrap');
  const repo = project(WRONG_ANSWER_PROJECT);
  const mark = join(repo.outside, 'daemon');
  repo.agent(`setsid sh -c 'echo up > $0; sleep 60; :' ${mark} & sleep 60`, { checks: GATE });
  const running = repo.start('verify --yes');
  await lineIn(mark);
  expect(isAnyRunning(mark)).toBe(true);
  running.kill('SIGKILL');
  await expect.poll(() => isAnyRunning(mark), { timeout: 20_000 }).toBe(false);
});
