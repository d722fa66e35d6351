import { type Pass, passOutcome } from '../../core/gate-result.ts';
import type { ReviewRuling } from '../../core/review.ts';
import type { Applied, Unit } from '../../core/unit.ts';
import { OUTCOME_WORDS } from '../../core/wording.ts';
import { rulingText } from '../../review/evidence.ts';
import { type Change, type Evidence, failingGates } from './evidence.ts';
import { changeSize, type FileChange } from './file-change.ts';
import { gateName } from './wording.ts';

export type Happening = { at: string } & (
  | { kind: 'move'; move: Unit['moves'][number] }
  | { kind: 'change'; change: Change }
  | { kind: 'edit'; files: FileChange[] }
  | { kind: 'sent-back'; note: string }
  | { kind: 'pass'; pass: Pass }
  | { kind: 'ruling'; ruling: ReviewRuling }
);

/** What happened to a unit, oldest first. The moves between work and its passes go without saying. */
export function buildTimeline({
  moves,
  changes,
  edits,
  passes,
  review,
  sent_back = [],
}: Evidence): Happening[] {
  const told = moves.filter(
    ({ from, to }) => !(to === 'EXECUTING' || (to === 'VERIFYING' && from !== 'RETRO')),
  );
  const happenings: Happening[] = [
    ...edits.map((edit) => ({ kind: 'edit' as const, ...edit })),
    ...sent_back.map((each) => ({ kind: 'sent-back' as const, ...each })),
    ...changes.map((change) => ({ kind: 'change' as const, at: change.at, change })),
    ...passes.map((pass) => ({ kind: 'pass' as const, at: pass.started_at, pass })),
    ...(review?.history ?? []).map((ruling) => ({ kind: 'ruling' as const, at: ruling.at, ruling })),
    ...told.map((move) => ({ kind: 'move' as const, at: move.at, move })),
  ];
  return happenings.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

/** A happening in one line: what it was, and how it went. */
export function headline(happening: Happening): { title: string; result: string } {
  switch (happening.kind) {
    case 'move':
      return { title: happening.move.to, result: happening.move.reason };
    case 'ruling':
      return { title: 'Review', result: rulingText(happening.ruling) };
    case 'sent-back':
      return { title: 'Sent back', result: happening.note };
    case 'edit':
      return { title: 'Edited', result: `${changeSize(happening.files)}, not by a proposal` };
    case 'change': {
      const { repair, provider, fix, files, amended, undone } = happening.change;
      const result = `${changeSize(files)}, by ${provider}${amended ? `; ${amended}` : ''}${undone ? ', later undone' : ''}`;
      return { title: fix ? 'Fix' : repair === 0 ? 'The work' : `Repair ${repair}`, result };
    }
    case 'pass': {
      const { pass } = happening;
      const causes = failingGates(pass.gates).map((gate) => `${gateName(gate)}: ${gate.verdict}`);
      const result = causes.join(', ') || OUTCOME_WORDS[passOutcome(pass)].toLowerCase();
      return { title: pass.number === 0 ? 'Check' : `Pass ${pass.number}`, result };
    }
  }
}

export interface Gap {
  /** When the later tree was first seen. */
  at: string;
  from: string;
  to: string;
}

/** Where the tree changed between one record and the next: by a person, by an agent of theirs, or by `undo`. */
export function gapsBetween(
  base: string,
  applied: readonly Pick<Applied, 'at' | 'from' | 'to'>[],
  passes: readonly Pick<Pass, 'started_at' | 'tree'>[],
): Gap[] {
  const judged = passes.map(({ started_at, tree }) => ({ at: started_at, from: tree, to: tree }));
  const records = [...applied, ...judged].sort((a, b) => a.at.localeCompare(b.at));
  return records
    .map(({ at, from }, index) => ({ at, from: records[index - 1]?.to ?? base, to: from }))
    .filter(({ from, to }) => from !== to);
}
