import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { contentsOf } from './disk.ts';
import { faulting, listingWrites } from './faults.ts';
import { temporaryFolder } from './folders.ts';
import { project } from './project.ts';

export const RUN_ALL = 'run --all --onto night --yes --json';

/**
 * A project whose gate wants at most one `*.port` file to hold each number, with a ledger and a provider.
 * Each unit is `[script, ...after]`. In the script `$TASK` is `change`, `conflict` or `repair`.
 */
export function backlog(units, config = {}) {
  const rows = Object.entries(units).map(
    ([id, [, ...after]]) => `| ${id} | goal-${id} | DRAFTING | ${after.join(', ')} |\n`,
  );
  const repo = project({
    'gate.sh': '#!/bin/sh\n! cat *.port | sort | uniq -d | grep . && ! test -e broken\n',
    'first.port': '1\n',
    'list.txt': 'start\n',
    'end_to_end.md': `| Unit | Goal | State | After |\n| - | - | - | - |\n${rows.join('')}`,
  });
  const cases = Object.entries(units).map(([id, [script]]) => `${id}) ${script};;`);
  repo.agent(
    `PROMPT=$(cat); UNIT=$(echo "$PROMPT" | sed -n 's/^UoW: *//p' | head -1); OUT='${repo.outside}'
case "$PROMPT" in
  'Plan one unit'*) printf 'goal\\nUoW: %s\\nProof: none\\n## Verification gates\\nG1 It holds. [T2:gate]\\n' "$UNIT"; exit;;
  *'the two conflict'*) TASK=conflict;; *'[repair '*) TASK=repair;; *) TASK=change;;
esac
echo "$UNIT $TASK" >> "$OUT/tasks"
case $UNIT in ${cases.join('\n')} esac`,
    { checks: { gate: { tier: 'T2', run: ['./gate.sh'] } }, sandbox: 'off', ...config },
  );
  return {
    ...repo,
    tasks: () => readFileSync(join(repo.outside, 'tasks'), 'utf8').trim().split('\n').sort(),
    subjects: () => repo.git('log', '--reverse', '--format=%s', 'main..night').split('\n'),
  };
}

/** `{ unit: standing }` of a `--json` answer. */
export function standings({ json }) {
  return Object.fromEntries(json.units.map(({ unit, standing }) => [unit, standing]));
}

/** A unit that adds a line to `list.txt`, and keeps both sides of a conflict there. */
export function appending(word) {
  return [
    `if [ $TASK = conflict ]; then sed -i.bak '/^[<=>]/d' list.txt; rm *.bak; else echo ${word} >> list.txt; fi`,
  ];
}

/** A unit that takes port 2, and when that is red, port 3. */
export function serving(name) {
  return [`if [ $TASK = repair ]; then echo 3; else echo 2; fi > ${name}.port`];
}

/** Kills a backlog of two units that conflict at each write that `choose` picks, and goes on. Gives how many kills there were. */
export async function sweepBacklog(choose) {
  const repo = backlog({ A: appending('a'), B: appending('b') });
  const words = `${RUN_ALL} --parallel 2`;
  const copy = join(temporaryFolder(), 'copy');
  execFileSync('cp', ['-a', repo.root, copy]);
  const files = contentsOf(repo.root);
  const { writes } = await listingWrites(repo, words);
  let kills = 0;
  for (const index of choose(writes)) {
    const label = `killed at ${index + 1} (${writes[index]})`;
    rmSync(repo.root, { recursive: true });
    execFileSync('cp', ['-a', copy, repo.root]);
    if ((await repo.start(words, faulting(repo, 'SIGKILL', index + 1))).signal === 'SIGKILL') kills++;
    const { code, output } = await repo.run(words);
    expect(code, `${label}: ${output}`).toBe(0);
    expect(repo.subjects().sort(), label).toEqual(['A: goal-A', 'B: goal-B']);
    expect(repo.git('show', 'night:list.txt').split('\n').sort(), label).toEqual(['a', 'b', 'start']);
    const paid = repo.calls().flatMap(({ scenario, reply }) => (reply ? scenario : []));
    expect(paid.sort(), label).toEqual(['draft', 'draft', 'execute', 'execute', 'repair-1']);
    const left = readdirSync(repo.outside, { recursive: true }).filter((path) => /worktree-\d+$/.test(path));
    expect([contentsOf(repo.root), left], label).toEqual([files, []]);
  }
  return kills;
}
