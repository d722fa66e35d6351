import { join } from 'node:path';
import type { Pass } from '../../core/gate-result.ts';
import { count } from '../../core/text.ts';
import { readText } from '../../os/files.ts';
import { listStepFiles } from '../../repo/own-files.ts';
import type { Session } from '../../session/session.ts';
import { readUnits } from '../../store/units.ts';
import { readLatestPass, VERIFICATIONS, type VerificationRow } from '../../store/verifications.ts';
import { allRows, gatesWithoutRow } from '../../units/evidence/rows.ts';
import { currentUnit } from '../../units/find-unit.ts';
import type { Flaw } from './chain.ts';
import { BREAK_WORDS, breaksIn, chainLines } from './chain.ts';
import { auditStamps } from './stamps.ts';

export interface Audit {
  rows: number;
  stamps: number;
  flaws: Flaw[];
  notes: string[];
  next: string | null;
}

/** Checks the log against itself, against the passes that are on record, and against the stamps. */
export function audit(session: Session): Audit {
  const { workspace, unitName } = session;
  // The whole workspace is audited either way, but a mistyped folder must not pass for this one.
  if (unitName !== undefined) currentUnit(session);
  const { home, branch, root } = workspace;
  // Rows are written first, so whatever is read before them cannot be ahead of them.
  const units = readUnits(home, branch);
  const latest = readLatestPass(home, branch);
  const path = join(home.root, VERIFICATIONS);
  const lines = chainLines(readText(path) ?? '');
  const rows = allRows(workspace);

  const breaks = breaksIn(lines).map(({ line, kind }) => ({
    place: `${path}:${line}`,
    message: BREAK_WORDS[kind],
  }));
  // The chain cannot show that its own end was cut off.
  const lacking = (name: string, pass: Pass, among: readonly VerificationRow[]): Flaw[] => {
    const gates = gatesWithoutRow(among, pass);
    return gates.length === 0
      ? []
      : [{ place: path, message: `${name} ran ${gates.join(', ')}, and no row says the same` }];
  };
  const passes = units.flatMap(({ id, instance, passes }) => {
    const own = rows.filter((row) => row.instance === instance);
    return passes.flatMap((pass) => lacking(`pass ${pass.number} of ${id}`, pass, own));
  });
  const check = latest?.pass.number === 0 ? lacking('the last check', latest.pass, rows) : [];
  const stamps = listStepFiles(root).map((step) => auditStamps(workspace, step, rows, units));

  const torn = lines.filter(({ row }) => !row).map(({ line }) => line);
  const flaws = [...breaks, ...passes, ...check, ...stamps.flatMap((step) => step.flaws)];
  return {
    next:
      flaws.length > 0
        ? 'put those files back, and judge the tree afresh with: b3ubot check --no-cache'
        : null,
    rows: lines.length - torn.length,
    stamps: stamps.reduce((sum, { checked }) => sum + checked, 0),
    flaws,
    notes:
      torn.length > 0
        ? [`${count(torn.length, 'line')} of the log cannot be read, as after a crash: ${torn.join(', ')}`]
        : [],
  };
}
