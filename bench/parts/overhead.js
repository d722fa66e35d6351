import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BARE_NODE, b3ubot, race, run } from '../measure.js';
import { npmPeers, pythonPrefix, VERSIONS } from '../peers.js';
import { dirtyRepository, EDITED, edit, SIZES, UNTRACKED } from '../repositories.js';
import { against, table } from '../table.js';

const NODE = '`node -e 0`';
const CACHED = '`check`, nothing changed since a pass';
const STOP = 'Stop hook, nothing changed since a pass';
const UNCACHED = '`check --no-cache`';
const AFTER_EDIT = '`check` after an edit that no gate reads';
const PRE_TOOL_USE = 'PreToolUse hook, an unrelated command';
const IDLE_STOP = 'Stop hook, a turn that changed nothing';
const NOTED_CALL = 'PreToolUse hook, a command that may write';
const HELP = '`--help`';

/** For each size of repository. */
const TARGETS = {
  [CACHED]: [3, 4, 8],
  [STOP]: [3, 4, 12],
  [UNCACHED]: [6, 8, 18],
  [PRE_TOOL_USE]: [2, 2, 2],
  [IDLE_STOP]: [3, 4, 12],
  [NOTED_CALL]: [2, 2, 2],
  [HELP]: [2, 2, 2],
};

const ALL_RAN = /(?:"verdict":"pass"[^{}]*"cached":false.*){3}/;
const ALL_CACHED = /(?:"verdict":"pass"[^{}]*"cached":true.*){3}/;

export function overhead() {
  const columns = Object.values(SIZES).map((size) => multiplesOfNode(dirtyRepository(size)));
  const rows = Object.keys(columns[0]).map((name) => [
    name === NODE ? `${NODE}, in ms` : name,
    ...columns.map((column, index) => against(column[name], TARGETS[name]?.[index])),
  ]);
  const title = `Three no-op gates on a dirty tree, in multiples of ${NODE}`;
  return table(title, [['', ...Object.keys(SIZES)], ...rows]);
}

function multiplesOfNode(cwd) {
  const hook = (name, payload) => ({
    argv: b3ubot(`hook ${name}`),
    input: JSON.stringify({ session_id: 'bench', cwd, ...payload }),
  });
  run({ cwd, ...hook('prompt', { prompt: 'Make an edit.' }) });
  run({ cwd, argv: b3ubot('check --json'), says: ALL_RAN });
  const afterEdit = { argv: b3ubot('check --json'), before: () => edit(cwd), says: ALL_CACHED };
  const edited = race({ [NODE]: BARE_NODE, [AFTER_EDIT]: afterEdit }, { cwd, rounds: 11 });

  const own = {
    [CACHED]: { argv: b3ubot('check --json'), says: ALL_CACHED },
    [STOP]: { ...hook('stop', { stop_hook_active: false }), says: /all 3 gates passed/ },
    [UNCACHED]: { argv: b3ubot('check --no-cache --json'), says: ALL_RAN },
    [PRE_TOOL_USE]: {
      ...hook('pre-tool-use', { tool_name: 'Bash', tool_input: { command: 'ls -l src | head' } }),
      says: /^{}\n$/,
    },
    [HELP]: { argv: b3ubot('--help'), says: /^Usage/ },
  };
  const others = peers();
  // A peer's first run writes ignored files, after which no earlier pass is reused.
  for (const peer of Object.values(others)) run({ cwd, ...peer, says: undefined });
  const steady = race({ [NODE]: BARE_NODE, ...own, ...others }, { cwd, rounds: 41, seconds: 12 });

  requireNoRun(cwd, own[STOP]);

  run({ cwd, ...hook('prompt', { prompt: 'Only look.' }) });
  const quiet = (name, payload) => ({ ...hook(name, payload), says: /^{}\n$/ });
  const inTurn = (name, command) =>
    race({ [NODE]: BARE_NODE, [name]: command }, { cwd, rounds: 41, seconds: 4 });
  const noted = inTurn(
    NOTED_CALL,
    quiet('pre-tool-use', { tool_name: 'Bash', tool_input: { command: 'npm test' } }),
  );
  const idle = inTurn(IDLE_STOP, quiet('stop', { stop_hook_active: false }));

  const ratios = (times) => Object.entries(times).map(([name, ms]) => [name, ms / times[NODE]]);
  return { ...Object.fromEntries([edited, steady, noted, idle].flatMap(ratios)), [NODE]: steady[NODE] };
}

/** The Stop hook does not say whether it reused a pass, but a gate that runs leaves a row. */
function requireNoRun(cwd, command) {
  const rows = () => readFileSync(join(cwd, '.git/b3ubot/verifications.jsonl'), 'utf8');
  const before = rows();
  run({ cwd, ...command });
  if (rows() !== before) throw new Error(`${command.argv.join(' ')} ran its gates`);
}

function peers() {
  const modules = npmPeers();
  const python = pythonPrefix();
  const lefthook = join(modules, `lefthook-${process.platform}-${process.arch}/bin/lefthook`);
  return {
    '`git status`': { argv: ['git', 'status', '--porcelain', '--untracked-files=all'] },
    [`lefthook ${VERSIONS.lefthook}, native`]: {
      argv: [lefthook, 'run', 'gates', '--no-auto-install'],
      says: /3 passed/,
    },
    ...(python && {
      [`pre-commit ${VERSIONS['pre-commit']}`]: {
        argv: [join(python, 'bin/pre-commit'), 'run', '--files', ...EDITED, ...UNTRACKED],
        says: /(?:Passed.*){3}/s,
      },
    }),
    [`wireit ${VERSIONS.wireit}, cached`]: {
      argv: ['npm', 'run', 'gates'],
      env: { PATH: `${modules}/.bin:${process.env.PATH}` },
      says: /Ran 0 scripts and skipped 3/,
    },
  };
}
