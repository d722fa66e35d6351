import type { Config } from '../../model/config.ts';
import type { Pass } from '../../model/gate-result.ts';
import { describeDue } from '../../model/review/due.ts';
import type { Unit } from '../../model/unit.ts';
import { unitClosedOn } from '../find-unit.ts';
import type { Session } from '../session.ts';
import { Docket } from './docket.ts';
import { reviewInstruction } from './instructions.ts';
import { reviewerName, setupOf } from './reviewer.ts';

export interface ReviewHold {
  /** The step that `b3ubot next` will name. It is the same for as long as the agent makes no progress. */
  step: string;
  /** Why the tree is held back, in one clause. */
  reason: string;
  /** The reviewer's reasons, or the open findings. */
  details: string[];
  /** Nothing that an agent may do would clear it, so sending one back is of no use. */
  needsPerson: boolean;
  next: string | undefined;
}

/**
 * Whether the config's review holds back the tree of a green pass. It runs no gate and calls no model. The
 * pass's base is noted, since `b3ubot next` must ask about the same change, whatever the agent has committed.
 */
export function reviewHold(
  session: Session,
  { unit, config, pass }: { unit: Unit | undefined; config: Config; pass: Pick<Pass, 'base' | 'tree'> },
): ReviewHold | undefined {
  if (!unit && unitClosedOn(session.workspace, pass.tree)) return undefined;
  const docket = new Docket(session, { unit, config, base: pass.base, tree: pass.tree });
  const { due } = docket;
  const instruction = reviewInstruction(docket);
  if (!instruction) return strangersWord(docket);
  if (!docket.unit) docket.pin(pass.base.tree);

  const needsPerson = instruction.step === 'person' || unit?.state === 'DRAFTING';
  return {
    step: instruction.step,
    reason: describeDue(due, docket.review),
    details: instruction.details,
    needsPerson,
    next: instruction.step === 'person' ? instruction.next : 'b3ubot next',
  };
}

/** `b3ubot review` reads the config on disk, where an agent could have named a kinder reviewer. */
function strangersWord(docket: Docket): ReviewHold | undefined {
  const { setup, by } = docket.review.history.at(-1) ?? {};
  if (setup === undefined || setup === setupOf(docket.config, reviewerName(docket))) return undefined;
  return {
    step: 'person',
    reason: `it was passed by ${by}, which is not the reviewer as b3ubot.yaml had it when the work began`,
    details: [],
    needsPerson: true,
    next: `see that b3ubot.yaml is as you want it, then: ${docket.command('review --again')}`,
  };
}
