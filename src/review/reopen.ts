import { withNodesReset } from '../core/dag.ts';
import type { Finding, Round } from '../core/review.ts';
import { isTestFile } from '../ecosystems/file-names.ts';
import { openAmong } from './record.ts';
import { isDone, LAST_STEP, REVIEW_STEPS, type ReviewStep, stepReached } from './steps.ts';

const RULES = /(?:^|\/)(?:AGENTS|CLAUDE|CONTRIBUTING)\.md$/i;
const PROSE = /\.(?:md|markdown|rst|adoc)$|(?:^|\/)(?:README|CHANGELOG|CHANGES|NEWS|LICEN[CS]E)(?:\.txt)?$/i;

/** The steps whose reading an edit to these files could make untrue. If the files are not known, all. */
export function stepsAffectedBy(paths: readonly string[] | undefined): ReviewStep[] {
  const affected = (path: string): readonly ReviewStep[] => {
    if (isTestFile(path)) return ['code_review', 'conformance', 'loose_ends'];
    if (RULES.test(path)) return ['conformance', 'coherence'];
    return PROSE.test(path) ? ['coherence'] : REVIEW_STEPS;
  };
  return [...new Set(paths?.flatMap(affected) ?? REVIEW_STEPS)];
}

/**
 * A round is bound to the tree that it read, but for its own fixes: the tree may change while the last step
 * has findings open, up to the one they are resolved on.
 */
export function speaksFor(round: Round, findings: readonly Finding[], tree: string): boolean {
  if (round.tree === tree) return true;
  const isFixedHere = findings.some(
    ({ resolution }) =>
      resolution?.status === 'fixed' && resolution.round === round.dag.version && resolution.tree === tree,
  );
  return stepReached(round) === LAST_STEP && (isFixedHere || openAmong(findings, tree).length > 0);
}

/** The round after this one, in which these steps are to be taken again, and the others that are done stay so. */
export function reopened(round: Round, steps: readonly string[], tree: string): Round {
  const { version } = round.dag;
  const stays = (step: string): boolean => step !== LAST_STEP && isDone(round, step) && !steps.includes(step);
  const readings = Object.keys(round.produced).map((step) => [step, { round: version, tree: round.tree }]);
  return {
    tree,
    dag: { ...withNodesReset(round.dag, ({ id }) => !stays(id)), version: version + 1 },
    produced: Object.fromEntries(Object.entries(round.produced).filter(([step]) => stays(step))),
    earlier: { ...Object.fromEntries(readings), ...round.earlier },
  };
}
