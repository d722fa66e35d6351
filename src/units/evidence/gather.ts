import picomatch from 'picomatch';
import { mapInTurn } from '../../core/collections.ts';
import { configuredChecks } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { type Pass, unreached } from '../../core/gate-result.ts';
import { isAdopted, type Unit } from '../../core/unit.ts';
import { isTestFile, steersARunner } from '../../ecosystems/file-names.ts';
import { readDiff } from '../../repo/patches.ts';
import { readTreeConfig } from '../../session/config.ts';
import type { Session } from '../../session/session.ts';
import { readScenario } from '../../store/egress.ts';
import { sectionText } from '../../syntax/step-file/step-file.ts';
import { detectInTree } from '../../verify/gates.ts';
import { readAcceptedKeys } from '../../verify/guard/acceptances.ts';
import { withAnswers } from '../narrative.ts';
import { parseGates } from '../step/gates.ts';
import { readStep } from '../step/stamps.ts';
import { type Evidence, evidenceOfPasses } from './evidence.ts';
import { type FileChange, parseFileChanges } from './file-change.ts';
import { withReview } from './review.ts';
import { gapsBetween } from './timeline.ts';

/** An ignored file may hold one of these hashes too, which makes it no secret. */
const HASH_FIELD = /^(tree|commit|since|key)$/;

interface EvidenceSubject {
  unit: Unit | undefined;
  passes: readonly Pass[];
  /** The working tree. */
  tree: string;
}

/** The evidence as the records stand now. Nothing in it comes from a model but a proposal's summary and a reviewer's remarks. */
export async function gatherEvidence(
  session: Session,
  { unit, passes, tree }: EvidenceSubject,
): Promise<Evidence> {
  const { workspace, mask } = session;
  const judged = evidenceOfPasses(passes, { tree, accepted: readAcceptedKeys(workspace.home) });
  const base = judged.base ?? unit?.base;
  const isProtected = picomatch(readTreeConfig(workspace, tree)?.protect ?? [], { dot: true });
  const isTestSide = (path: string): boolean => isTestFile(path) || steersARunner(path) || isProtected(path);
  const between = async (from: string, to: string): Promise<FileChange[]> =>
    parseFileChanges((await readDiff(workspace, from, to)).patch, isTestSide, mask);
  // With one pass and no proposal, the whole diff is the only edit.
  const hasStory = base && unit && (passes.length > 1 || unit.applied.length > 0);
  // A pass from before the unit was moved to another base differs by the work of others.
  const onThisBase = passes.filter((pass) => pass.base.tree === base?.tree);
  const gaps = hasStory ? gapsBetween(base.tree, unit.applied, onThisBase) : [];

  const ofUnit = unit && {
    unit: unit.id,
    state: isAdopted(unit) ? null : unit.state,
    step: unit.step,
    goal: isAdopted(unit) ? judged.goal : unit.goal,
    gates: passes.length > 0 ? judged.gates : (unit.ratification?.gates.map(unreached) ?? []),
    moves: isAdopted(unit) ? [] : unit.moves,
    repairs: unit.repairs,
    sent_back: unit.sent_back,
    calls: unit.calls,
    changes: await mapInTurn(
      unit.applied,
      async ({ at, repair, provider, call, fix, summary, amended, undone, from, to }) => {
        return { at, repair, provider, call, fix, summary, amended, undone, files: await between(from, to) };
      },
    ),
    edits: await mapInTurn(gaps, async ({ at, from, to }) => ({ at, files: await between(from, to) })),
    ...plannedIn(session, unit, tree),
  };
  const files = base ? await between(base.tree, judged.tree ?? tree) : [];
  const evidence = withReview(session, unit, { ...judged, ...ofUnit, base, files });
  const calls = evidence.calls.map((call) => ({ ...call, scenario: readScenario(workspace.home, call.id) }));
  return masked({ ...evidence, calls }, mask);
}

/** A step that is gone or cannot be read has no plan to show, and its unit can still be abandoned. */
function plannedIn({ workspace }: Session, unit: Unit, tree: string): Partial<Evidence> {
  const { step: path, ratification, passes } = unit;
  if (path === undefined) return {};
  try {
    const step = readStep(workspace, path);
    const known = ratification?.gates.map(({ check }) => check) ?? [
      ...configuredChecks(readTreeConfig(workspace, tree) ?? {}),
      ...detectInTree(workspace, tree),
    ];
    const { machine, narrative } = parseGates(step, known);
    const plan = {
      delivers: sectionText(step, 'delivers'),
      locks: sectionText(step, 'locks'),
      acceptance: sectionText(step, 'acceptance'),
      answers: ratification?.answers ?? [],
      gates: Object.fromEntries(machine.map(({ id, text }) => [id, text.replace(/ ?\[T\d ?:[^\]]*\]/i, '')])),
    };
    return { plan, narrative: withAnswers(narrative, unit, passes.at(-1)?.tree) };
  } catch (error) {
    if (error instanceof UsageError) return {};
    throw error;
  }
}

function masked(evidence: Evidence, mask: Session['mask']): Evidence {
  return JSON.parse(JSON.stringify(evidence), (field, value) =>
    typeof value === 'string' && !HASH_FIELD.test(field) ? mask(value) : value,
  );
}
