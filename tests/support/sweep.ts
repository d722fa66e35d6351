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
  const p = project(arc.files);
  p.write(arc.edits);
  p.script(arc.replies);
  const copies = temporaryFolder();
  const stages = [];
  for (const [index, words] of arc.commands.entries()) {
    const copy = join(copies, String(index));
    execFileSync('cp', ['-a', p.root, copy]);
    const before = treeOf(p);
    const { code, output, writes, ms } = await listingWrites(p, words, fault);
    expect(code, output).toBe(0);
    stages.push({ words, writes, ms, copy, before, outcome: outcomeOf(p) });
  }

  return stages.map(({ words, writes, ms, copy, before, outcome }, index) => ({
    p,
    words,
    writes,
    ms,
    rewind() {
      rmSync(p.root, { recursive: true });
      execFileSync('cp', ['-a', copy, p.root]);
    },
    // A step that was written and never started is whole, but has a state only once it is ratified.
    recover: (label) => {
      const goal = words.startsWith('draft') ? stages[index + 1].outcome : outcome;
      return recover(p, { arc, words, trees: [before, outcome.tree], goal, label });
    },
  }));
}

/** Strikes at each write that `isChosen`, one at a time, and checks each recovery. Gives how many there were. */
export async function sweep(arc, fault, isChosen = () => true) {
  let strikes = 0;
  for (const { p, words, writes, rewind, recover } of await rehearse(arc, fault)) {
    for (const [index, write] of writes.entries()) {
      if (!isChosen(write, words)) continue;
      const label = `${words}, with ${fault} at ${index + 1} (${write})`;
      rewind();
      const { signal, exitCode, all } = await p.start(words, faulting(p, fault, index + 1));
      if (fault === 'SIGKILL') expect(signal, label).toBe('SIGKILL');
      else expect([exitCode, all], label).toEqual([4, expect.stringContaining('free some disk space')]);
      await recover(label);
      strikes++;
    }
  }
  return strikes;
}

/** After a fault: the invariants hold, and going on leads to what the undisturbed run left. */
async function recover(p, { arc, words, trees, goal, label }) {
  const recorded = LOGS.map((log) => textOf(join(p.home, `${log}.jsonl`)));
  let answer = await succeeding(p, 'status', label);
  expect(trees, `${label}: a proposal is half applied`).toContainEqual(treeOf(p));
  expect(litterOf(p), label).toEqual([]);
  const { state, passes } = unitOf(p) ?? {};
  if (state === 'RETRO' || textOf(join(p.root, STEP)).includes('VERIFICATION RECORD')) {
    const green = rowsOf(p, 'verifications').filter(({ verdict }) => verdict === 'pass');
    expect(
      green.map(({ tree }) => tree),
      `${label}: green with no row`,
    ).toContain(passes.at(-1).tree);
  }

  for (let count = 0; count < MOST_COMMANDS_TO_RESUME; count++) {
    const outcome = outcomeOf(p);
    if (isDeepStrictEqual(outcome, goal) || (outcome.state === goal.state && !arc.repeats)) break;
    answer = await succeeding(p, arc.repeats || !p.has(STEP) ? words : wordsFor(answer.next), label);
  }
  expect(outcomeOf(p), label).toEqual(goal);
  expect(litterOf(p), label).toEqual([]);
  for (const [index, log] of LOGS.entries()) {
    expect(textOf(join(p.home, `${log}.jsonl`)).startsWith(recorded[index]), `${label}: rows lost`).toBe(
      true,
    );
  }
}

async function succeeding(p, words, label) {
  const { code, output, json } = await p.run(`${words} --json`);
  expect(code, `${label}, then ${words}: ${output}`).toBe(0);
  return json;
}

/** What a fault must not change. Times, ids and the number of passes may differ. */
function outcomeOf(p) {
  const unit = unitOf(p);
  const rows = rowsOf(p, 'verifications');
  const beside = p.has('steps') ? readdirSync(join(p.root, 'steps')) : [];
  const statusesIn = (name) => p.read(`steps/${name}`).match(/status: \w+/g);
  return {
    tree: treeOf(p),
    state: unit?.state,
    applied: unit?.applied.map(({ repair, to, undone }) => ({ repair, to, undone })),
    repairs: unit?.repairs,
    paidFor: p.calls().flatMap(({ scenario, reply }) => (reply ? scenario : [])),
    verdicts: [...new Set(rows.map(({ gate, tree, verdict }) => `${gate} ${tree} ${verdict}`))],
    isChained: rows.every(({ prev }, index) => prev === (rows[index - 1]?.hash ?? null)),
    landed: rowsOf(p, 'landed').length,
    step: textOf(join(p.root, STEP)).replace(/\b(at|instance|passes|evidence): .*/g, '$1'),
    beside: beside.map((name) => (name.endsWith('.dag') ? [name, statusesIn(name)] : name)),
    ledger: textOf(join(p.root, 'end_to_end.md')),
  };
}

/** The person's files, and git's index. */
function treeOf(p) {
  const files = Object.entries(contentsOf(p.root)).filter(([path]) => !/^(steps|end_to_end\.md$)/.test(path));
  return { ...Object.fromEntries(files), index: sha256(readFileSync(join(p.root, '.git/index'))) };
}

function litterOf(p) {
  const inTree = Object.keys(contentsOf(p.root)).filter((path) => path.includes('b3ubot-'));
  const aside = [p.home, p.outside]
    .flatMap(pathsIn)
    .filter((path) => /process-\d+$|children\/|applying\.json$|writer\.lock$/.test(path));
  return [...inTree, ...aside];
}

function unitOf(p) {
  const path = pathsIn(p.home).find((each) => /\/units\/[^/]+\.json$/.test(each));
  return path && JSON.parse(textOf(join(p.home, path)));
}

/** A torn line is no row. */
function rowsOf(p, log) {
  return textOf(join(p.home, `${log}.jsonl`))
    .split('\n')
    .flatMap((line) => (line.endsWith('}') ? JSON.parse(line) : []));
}

function pathsIn(folder) {
  return existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
}

function textOf(path) {
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}
