// What `check` and the Stop hook take after each kind of edit, against the project's own test command.
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../folder.js';
import { b3ubot, median, race, run } from '../measure.js';
import { npmPeers } from '../peers.js';
import { gods, hono, networkx } from '../published.js';
import { commitAll } from '../repositories.js';
import { against, table } from '../table.js';

const CHECK = { argv: b3ubot('check --json'), says: /"verdict":"pass"/ };
const TARGETS = {
  'An edit that no check reads': 0.05,
  'One leaf file or package': 0.2,
  'A test added': 1.2,
  'The first run on a new base': 1.2,
  'A bug that one test file catches: the hook': 0.6,
  'Everything, with recording on': 1.1,
};
const COMMITS = 30;

export function reuse() {
  return [...[networkx, gods, hono].map((project) => edits(project('reuse'))), commits(hono('reuse'))].join(
    '\n\n',
  );
}

function edits(project) {
  const { name, cwd, env, bare, selective, leaf, bug, newTest } = project;
  const git = (...args) => run({ cwd, argv: ['git', ...args] });
  const append = (path, text) => appendFileSync(join(cwd, path), text);
  function revert() {
    git('checkout', '--quiet', '--', '.');
    git('clean', '--quiet', '--force');
  }
  const hook = (event) => ({
    argv: b3ubot(`hook ${event}`),
    input: JSON.stringify({ session_id: 'bench', cwd, prompt: 'Edit.' }),
  });
  // Each entrant starts from a tree that it has just passed. The tree is new, or a stored verdict would answer
  // for it, and the record of what was read would still be that of the entrant before.
  const after = (edit, command, warm = command) => ({
    ...command,
    env: { ...env, ...command.env },
    before() {
      revert();
      editProse();
      if (warm) run({ cwd, ...warm, env: { ...env, ...warm.env } });
      edit();
    },
  });
  let serial = Date.now();
  const editProse = () => append('README.md', `Edit ${serial++}.\n`);
  const editLeaf = () => append(leaf[0], leaf[1].replace('An edit', `Edit ${serial++}`));
  const addTest = () => writeFiles(cwd, Object.fromEntries([newTest(serial++)]));
  function plantBug() {
    run({ cwd, env, ...hook('prompt') });
    writeFiles(cwd, { [bug[0]]: readFileSync(join(cwd, bug[0]), 'utf8').replace(bug[1], bug[2]) });
    editLeaf();
  }
  function forgetRuns() {
    rmSync(join(cwd, '.git/b3ubot'), { recursive: true, force: true });
    editLeaf();
  }

  const [prose, oneLeaf, added, newBase, red, everything] = Object.keys(TARGETS);
  const tools = { PATH: `${npmPeers()}/.bin:${process.env.PATH}`, TURBO_TELEMETRY_DISABLED: '1' };
  const peers = {
    ...(selective && { "the runner's own selection": { argv: selective } }),
    ...(project.folders && {
      wireit: { argv: ['npm', 'run', 'wired'], env: tools },
      turbo: { argv: ['turbo', 'run', 'test', '--no-daemon', '--no-update-notifier'], env: tools },
    }),
  };
  const { whole, ...times } = race(
    {
      whole: after(editLeaf, { argv: bare }, null),
      [prose]: after(editProse, CHECK),
      [oneLeaf]: after(editLeaf, CHECK),
      [added]: after(addTest, CHECK),
      [newBase]: after(forgetRuns, CHECK, null),
      [red]: after(plantBug, { ...hook('stop'), says: /"block"/ }, CHECK),
      // On a changed tree, `--no-cache` would run the base as well.
      [everything]: after(revert, { ...CHECK, argv: b3ubot('check --no-cache --json') }, null),
      ...Object.fromEntries(
        Object.entries(peers).flatMap(([peer, command]) => [
          [`${prose}: ${peer}`, after(editProse, command)],
          ...(command.argv === selective ? [[`${oneLeaf}: ${peer}`, after(editLeaf, command)]] : []),
        ]),
      ),
    },
    { cwd, rounds: 3 },
  );
  revert();
  return table(`${name}: the bare suite takes ${(whole / 1000).toFixed(1)} s`, [
    ['', 'Ratio'],
    ...Object.entries(times).map(([row, ms]) => [row, against(ms / whole, TARGETS[row], 2)]),
  ]);
}

/** Edits the one source file that each of the latest commits edited, since older trees need other packages. */
function commits({ name, cwd, bare, selective, folders, targets }) {
  const log = run({
    cwd,
    argv: ['git', 'log', '--format=%x00%an', '--name-only', '-400', '--', 'src'],
  }).output;
  const files = log
    .split('\0')
    .filter((entry) => !entry.startsWith('bench\n'))
    .map((entry) => entry.split('\n').filter((path) => /^src\/(?!.*\.test\.)/.test(path)))
    .filter((paths) => paths.length === 1 && targets.source.test(paths[0]))
    .slice(0, COMMITS)
    .flat();
  run({ cwd, ...CHECK });
  const whole = median([0, 1, 2].map(() => run({ cwd, argv: bare }).ms));
  const times = files.map((path, place) => {
    appendFileSync(join(cwd, path), `// Edit ${Date.now()}.\n`);
    const both = [CHECK, { argv: selective }];
    const [first, second] = (place % 2 ? both.toReversed() : both).map(
      (command) => run({ cwd, ...command }).ms,
    );
    commitAll(cwd);
    return place % 2 ? { own: second, peer: first } : { own: first, peer: second };
  });
  return table(`${name}: one source file of ${folders.join(', ')}, the median over ${files.length} commits`, [
    ['`check` against the bare suite', '`check` against `vitest --changed`'],
    [
      against(median(times.map(({ own }) => own)) / whole, 0.5, 2),
      against(median(times.map(({ own, peer }) => own / peer)), 1.2, 2),
    ],
  ]);
}
