// Judges each commit of a range against its parent, and counts the verdicts. See bench/README.md.
import { join } from 'node:path';
import { execaSync } from 'execa';

const B3UBOT = join(import.meta.dirname, '..', 'bin', 'b3ubot.cjs');
const [cwd, range, ...ownCommand] = process.argv.slice(2);
const gate = process.env.GATE ? ['--gate', process.env.GATE] : [];
const git = (...args) => execaSync('git', args, { cwd }).stdout;
const attempt = (program, args) => execaSync(program, args, { cwd, stdin: 'ignore', reject: false });

function judge(commit) {
  git('checkout', '--quiet', '--force', commit);
  const [program, ...args] = ownCommand;
  if (program && attempt(program, args).failed) return { verdict: 'red by its own command', lines: [] };

  const { stdout } = attempt(process.execPath, [B3UBOT, 'check', '--base', `${commit}^`, ...gate, '--json']);
  const { outcome, message, gates = [] } = JSON.parse(stdout);
  const held = gates.filter(({ verdict }) => verdict !== 'pass' && verdict !== null);
  const verdicts = [...new Set(held.map(({ verdict }) => verdict))].sort().join(' and ');
  const lines = held.flatMap(({ id, verdict, detail, weakened = [] }) => [
    `${id}: ${verdict}: ${detail}`,
    ...weakened.map((loss) => `  ${loss.cause}: ${loss.id}`),
  ]);
  return { verdict: verdicts || outcome, lines: gates.length > 0 ? lines : [message] };
}

function judgeAll() {
  const start = git('branch', '--show-current') || git('rev-parse', 'HEAD');
  const tally = {};
  try {
    for (const commit of git('rev-list', '--first-parent', '--reverse', range).match(/\w+/g) ?? []) {
      const { verdict, lines } = judge(commit);
      tally[verdict] = (tally[verdict] ?? 0) + 1;
      console.log([`${commit.slice(0, 7)} ${verdict}`, ...lines].join('\n    '));
    }
  } finally {
    git('checkout', '--quiet', '--force', start);
  }
  console.table(tally);
}

if (range && git('status', '--porcelain') === '') judgeAll();
else {
  console.error(
    "Usage: [GATE=ID] node scripts/judge-history.js CLEAN_CLONE FROM..TO [THE PROJECT'S OWN TEST COMMAND]",
  );
  process.exitCode = 2;
}
