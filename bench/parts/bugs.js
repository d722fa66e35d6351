// Puts seeded bugs into published projects, and counts those that a full run catches and reuse does not.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { b3ubot, run } from '../measure.js';
import { commander, gods, hono, networkx } from '../published.js';
import { table } from '../table.js';

const PLANNED = [
  [gods, { source: 112, config: 3 }],
  [hono, { source: 45, config: 3 }],
  [commander, { source: 57, 'read by a child': 40, config: 2 }],
  [networkx, { source: 26, data: 8, config: 4 }],
];
const SWAPS = [
  [/ ===? /g, (found) => found.replace('=', '!')],
  [/ !==? /g, (found) => found.replace('!', '=')],
  [/ [+] 1\b/g, () => ' + 2'],
  [/ && /g, () => ' || '],
  [/ is not /g, () => ' is '],
  [/\breturn true\b/gi, (found) => (found.includes('T') ? 'return False' : 'return false')],
];
const TIMED_OUT = 124;

export function bugs() {
  const rows = PLANNED.flatMap(([open, counts]) => {
    const project = open('bugs');
    return Object.entries(counts).map(([kind, count]) => [
      project.name,
      kind,
      ...trial(project, kind, count).map(String),
    ]);
  });
  return table('Seeded bugs', [
    [
      'Project',
      'Place',
      'Bugs',
      'Caught by a full run',
      'Missed by `check`',
      "Missed by the runner's own selection",
    ],
    ...rows,
  ]);
}

function trial({ cwd, env, bare, selective, targets }, kind, count) {
  const restore = () => run({ cwd, argv: ['git', 'checkout', '--quiet', '--', '.'] });
  restore();
  // A swapped condition may loop for ever.
  const limit = ['timeout', String(Math.ceil(run({ cwd, env, argv: bare }).ms / 500) + 10)];
  const statusOf = (argv) => run({ cwd, env, argv: [...limit, ...argv], exits: 'anyhow' }).status;
  const isRed = (argv) => statusOf(argv) !== 0;
  const check = b3ubot('check');
  const files = run({ cwd, argv: ['git', 'ls-files'] })
    .output.split('\n')
    .filter((path) => targets[kind].test(path));
  const draw = seeded(count);
  const tally = { bugs: 0, caught: 0, missed: 0, missedByPeer: 0 };
  while (tally.bugs < count) {
    restore();
    // Only a result that is there to be reused can be reused wrongly.
    run({ cwd, env, argv: check });
    if (selective?.[0] === 'go') run({ cwd, env, argv: selective });
    let path;
    do path = join(cwd, files[draw(files.length)]);
    while (!(kind === 'source' ? swapOperator(path, draw) : damage(path, draw)));
    const status = statusOf(check);
    // With no verdict there is nothing to count, so another bug is drawn.
    if (status === TIMED_OUT) continue;
    tally.bugs++;
    const isSeen = status !== 0;
    if (!isSeen && !isRed(bare)) continue;
    tally.caught++;
    if (!isSeen) tally.missed++;
    const isMissedByPeer = selective && !isRed(selective);
    if (isMissedByPeer) tally.missedByPeer++;
    if (!isSeen || isMissedByPeer)
      console.error(`${isSeen ? 'The peer' : '`check`'} missed a bug in ${path}`);
  }
  restore();
  console.error(cwd, kind, tally);
  return [tally.bugs, tally.caught, tally.missed, selective ? tally.missedByPeer : ''];
}

function swapOperator(path, draw) {
  const text = readFileSync(path, 'utf8');
  const places = SWAPS.flatMap(([pattern, swap]) =>
    [...text.matchAll(pattern)].map((match) => ({ match, swap })),
  );
  if (places.length === 0) return false;
  const { match, swap } = places[draw(places.length)];
  writeFileSync(
    path,
    text.slice(0, match.index) + swap(match[0]) + text.slice(match.index + match[0].length),
  );
  return true;
}

/** Removes a file, or cuts it short. */
function damage(path, draw) {
  const bytes = readFileSync(path);
  if (draw(4) === 0) rmSync(path);
  else writeFileSync(path, bytes.subarray(0, draw(bytes.length + 1)));
  return true;
}

function seeded(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}
