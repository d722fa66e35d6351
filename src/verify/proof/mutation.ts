import type { Check } from '../../core/check.ts';
import type { FinishedRun, TestResult } from '../../core/check-result.ts';
import { idsWithStatus } from '../../core/check-result.ts';
import type { Proof } from '../../core/gate-result.ts';
import { collect } from '../../ecosystems/index.ts';
import { editTree, MODES, readEntryInTree, readFromTree, writeBlob } from '../../repo/trees.ts';
import type { MutationSite } from '../../syntax/mutants.ts';
import { findMutationSites } from '../../syntax/mutants.ts';
import { grammarFor } from '../../syntax/tree-sitter.ts';
import type { RunContext } from '../context.ts';
import { runInCopy } from '../executor/run.ts';

/** How often a gate is run on code that was broken on purpose. */
const MOST_RUNS = 24;

export interface MutationOutcome {
  /** The tests that failed on some mutant. */
  noticing: Set<string>;
  /** Whether every site was tried, so that a test which failed on none notices nothing. */
  isExhaustive: boolean;
  unnoticed: Proof['unnoticed'];
  runs: number;
}

interface Site extends MutationSite {
  file: string;
  wasRun?: boolean;
  isNoticed?: boolean;
}

export interface MutationRequest {
  check: Check;
  now: FinishedRun;
  /** The changed files that are not tests. */
  sources: readonly string[];
  tests: readonly TestResult[];
  /** Whether enough is known once these tests have noticed. Without it, every site must be noticed too. */
  isEnough?(noticing: ReadonlySet<string>): boolean;
}

/** Breaks each changed function in a copy, one way at a time, and sees which tests fail. */
export async function runMutants(context: RunContext, request: MutationRequest): Promise<MutationOutcome> {
  const { check, now, tests, isEnough } = request;
  const sites = await findSites(context, request.sources);
  const passing = idsWithStatus(now, 'passed');
  const noticing = new Set<string>();
  // A mutant may loop for ever.
  const timeout = Math.min(check.timeout, 60 + (3 * now.durationMs) / 1000);
  let runs = 0;

  async function run(site: Site, text: string): Promise<void> {
    const { workspace } = context.executor;
    const mode = readEntryInTree(workspace, context.tree, site.file)?.mode ?? MODES.file;
    const tree = await editTree(workspace, context.tree, [
      [site.file, { mode, hash: await writeBlob(workspace, text) }],
    ]);
    const only = isEnough || site.isNoticed ? tests.filter(({ id }) => !noticing.has(id)) : undefined;
    const { run: result } = await runInCopy(context.executor, tree, {
      check: { ...check, timeout },
      purpose: 'mutant',
      changed: context.changed,
      only,
    });
    const failed = [...idsWithStatus(result, 'failed')].filter((id) => passing.has(id));
    for (const id of failed) noticing.add(id);
    site.isNoticed ||= failed.length > 0 || result.ending === 'timeout';
    // One that does not compile says nothing of any test.
    site.wasRun ||= site.isNoticed || (result.ending === 'finished' && result.exitCode === 0);
  }

  const isNeeded = (site: Site): boolean =>
    isEnough ? !isEnough(noticing) : !site.isNoticed || tests.some(({ id }) => !noticing.has(id));
  // Every site's likeliest mutant comes before any site's second.
  const queue = sites
    .flatMap((site) => site.mutants.map((text, rank) => ({ site, text, rank })))
    .sort((a, b) => a.rank - b.rank);
  for (const { site, text } of queue) {
    if (runs === MOST_RUNS || !isNeeded(site)) continue;
    runs++;
    await run(site, text);
  }
  return {
    noticing,
    isExhaustive: sites.some(({ wasRun }) => wasRun) && sites.length <= MOST_RUNS,
    unnoticed: isEnough
      ? undefined
      : sites.flatMap(({ name, file, line, wasRun, isNoticed }) =>
          wasRun && !isNoticed ? { name, file, line } : [],
        ),
    runs,
  };
}

async function findSites(
  { executor: { workspace }, base, tree }: RunContext,
  files: readonly string[],
): Promise<Site[]> {
  const languages = await Promise.all(collect(({ loadMutation }) => loadMutation?.()));
  const sites: Site[] = [];
  for (const file of files) {
    const grammar = grammarFor(file);
    const rules = grammar && languages.find(({ grammars }) => grammars.includes(grammar));
    const after = rules && sites.length <= MOST_RUNS ? readFromTree(workspace, tree, file) : undefined;
    if (!grammar || !rules || after === undefined) continue;
    const found = await findMutationSites(grammar, rules, readFromTree(workspace, base, file) ?? '', after);
    sites.push(...found.map((site) => ({ ...site, file })));
  }
  return sites;
}
