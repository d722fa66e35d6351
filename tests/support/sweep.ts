import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';
import { sha256 } from '../../src/os/digest.ts';
import { wordsFor } from './arcs.ts';
import { contentsOf } from './disk.ts';
import { faulting, listingWrites } from './faults.ts';
import { temporaryFolder } from './folders.ts';
import { project } from './project.ts';

const STEP = 'steps/step.1.txt';
const LOGS = ['verifications', 'findings', 'landed'];
const MOST_COMMANDS_TO_RESUME = 4;

/**
 * Runs an arc undisturbed, keeping a copy of the project from before each command. Gives one stage for
 * each: its words, the writes at which `fault` can strike, and the means to go back and to check a recovery.
 */
export async function rehearse(arc, fault = 'SIGKILL') {
  const repo = project(arc.files);
  repo.write(arc.edits);
  repo.script(arc.replies);
  const copies = temporaryFolder();
  const stages = [];
  for (const [index, words] of arc.commands.entries()) {
    const copy = join(copies, String(index));
    execFileSync('cp', ['-a', repo.root, copy]);
    const before = treeOf(repo);
    const { code, output, writes, ms } = await listingWrites(repo, words, fault);
    expect(code, output).toBe(0);
    stages.push({ words, writes, ms, copy, before, outcome: outcomeOf(repo) });
  }

  return stages.map(({ words, writes, ms, copy, before, outcome }, index) => ({
    repo,
    words,
    writes,
    ms,
    rewind() {
      rmSync(repo.root, { recursive: true });
      execFileSync('cp', ['-a', copy, repo.root]);
    },
    // A step that was written and never started is whole, but has a state only once it is ratified.
    recover: (label) => {
      const goal = words.startsWith('draft') ? stages[index + 1].outcome : outcome;
      return recover(repo, { arc, words, trees: [before, outcome.tree], goal, label });
    },
  }));
}

/** Strikes at each write that `isChosen`, one at a time, and checks each recovery. Gives how many there were. */
export async function sweep(arc, fault, isChosen = () => true) {
  let strikes = 0;
  for (const { repo, words, writes, rewind, recover } of await rehearse(arc, fault)) {
    for (const [index, write] of writes.entries()) {
      if (!isChosen(write, words)) continue;
      const label = `${words}, with ${fault} at ${index + 1} (${write})`;
      rewind();
      const { signal, exitCode, all } = await repo.start(words, faulting(repo, fault, index + 1));
      if (fault === 'SIGKILL') expect(signal, label).toBe('SIGKILL');
      else expect([exitCode, all], label).toEqual([4, expect.stringContaining('free some disk space')]);
      await recover(label);
      strikes++;
    }
  }
  return strikes;
}

/** After a fault: the invariants hold, and going on leads to what the undisturbed run left. */
async function recover(repo, { arc, words, trees, goal, label }) {
  const recorded = LOGS.map((log) => textOf(join(repo.home, `${log}.jsonl`)));
  let answer = await succeeding(repo, 'status', label);
  expect(trees, `${label}: a proposal is half applied`).toContainEqual(treeOf(repo));
  expect(litterOf(repo), label).toEqual([]);
  const { state, passes } = unitOf(repo) ?? {};
  if (state === 'RETRO' || textOf(join(repo.root, STEP)).includes('VERIFICATION RECORD')) {
    const green = rowsOf(repo, 'verifications').filter(({ verdict }) => verdict === 'pass');
    expect(
      green.map(({ tree }) => tree),
      `${label}: green with no row`,
    ).toContain(passes.at(-1).tree);
  }

  for (let count = 0; count < MOST_COMMANDS_TO_RESUME; count++) {
    const outcome = outcomeOf(repo);
    if (isDeepStrictEqual(outcome, goal) || (outcome.state === goal.state && !arc.repeats)) break;
    answer = await succeeding(repo, arc.repeats || !repo.has(STEP) ? words : wordsFor(answer.next), label);
  }
  expect(outcomeOf(repo), label).toEqual(goal);
  expect(litterOf(repo), label).toEqual([]);
  for (const [index, log] of LOGS.entries()) {
    expect(textOf(join(repo.home, `${log}.jsonl`)).startsWith(recorded[index]), `${label}: rows lost`).toBe(
      true,
    );
  }
}

async function succeeding(repo, words, label) {
  const { code, output, json } = await repo.run(`${words} --json`);
  expect(code, `${label}, then ${words}: ${output}`).toBe(0);
  return json;
}

/** What a fault must not change. Times, ids and the number of passes may differ. */
function outcomeOf(repo) {
  const unit = unitOf(repo);
  const rows = rowsOf(repo, 'verifications');
  const beside = repo.has('steps') ? readdirSync(join(repo.root, 'steps')) : [];
  const statusesIn = (name) => repo.read(`steps/${name}`).match(/status: \w+/g);
  return {
    tree: treeOf(repo),
    state: unit?.state,
    applied: unit?.applied.map(({ repair, to, undone }) => ({ repair, to, undone })),
    repairs: unit?.repairs,
    paidFor: repo.calls().flatMap(({ scenario, reply }) => (reply ? scenario : [])),
    verdicts: [...new Set(rows.map(({ gate, tree, verdict }) => `${gate} ${tree} ${verdict}`))],
    isChained: rows.every(({ prev }, index) => prev === (rows[index - 1]?.hash ?? null)),
    landed: rowsOf(repo, 'landed').length,
    step: textOf(join(repo.root, STEP)).replace(/\b(at|digest|instance|passes|evidence): .*/g, '$1'),
    beside: beside.map((name) => (name.endsWith('.dag') ? [name, statusesIn(name)] : name)),
    ledger: textOf(join(repo.root, 'end_to_end.md')),
  };
}

/** The person's files, and git's index. */
function treeOf(repo) {
  const files = Object.entries(contentsOf(repo.root)).filter(
    ([path]) => !/^(steps|end_to_end\.md$)/.test(path),
  );
  return { ...Object.fromEntries(files), index: sha256(readFileSync(join(repo.root, '.git/index'))) };
}

function litterOf(repo) {
  const inTree = Object.keys(contentsOf(repo.root)).filter((path) => path.includes('b3ubot-'));
  const aside = [repo.home, repo.outside]
    .flatMap(pathsIn)
    .filter((path) => /process-\d+$|children\/|applying\.json$|writer\.lock$/.test(path));
  return [...inTree, ...aside];
}

function unitOf(repo) {
  const path = pathsIn(repo.home).find((each) => /\/units\/[^/]+\.json$/.test(each));
  return path && JSON.parse(textOf(join(repo.home, path)));
}

/** A torn line is no row. */
function rowsOf(repo, log) {
  return textOf(join(repo.home, `${log}.jsonl`))
    .split('\n')
    .flatMap((line) => (line.endsWith('}') ? JSON.parse(line) : []));
}

function pathsIn(folder) {
  return existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
}

function textOf(path) {
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}
