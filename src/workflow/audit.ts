import { join } from 'node:path';
import { BREAK_WORDS, breaksIn, type ChainLine } from '../model/evidence/chain.ts';
import type { Pass } from '../model/gate-result.ts';
import { count } from '../model/text.ts';
import { readLatestPass } from '../store/latest-pass.ts';
import { parseJson } from '../store/stored.ts';
import { unitsOn } from '../store/units.ts';
import { hashOfRow, VERIFICATIONS, type Verification } from '../store/verifications.ts';
import { readText } from '../system/files.ts';
import { stepFilesIn } from '../workspace/own-files.ts';
import { allRows, gatesWithoutRow } from './evidence/rows.ts';
import { auditStamps } from './evidence/stamps.ts';
import { currentUnit } from './find-unit.ts';
import type { Session } from './session.ts';

export interface Flaw {
  /** A file, with its line if there is one. */
  place: string;
  message: string;
}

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
  const units = unitsOn(home, branch);
  const latest = readLatestPass(home, branch);
  const path = join(home.root, VERIFICATIONS);
  const lines = chainLines(readText(path) ?? '');
  const rows = allRows(workspace);

  const breaks = breaksIn(lines).map(({ line, kind }) => ({
    place: `${path}:${line}`,
    message: BREAK_WORDS[kind],
  }));
  // The chain cannot show that its own end was cut off.
  const lacking = (name: string, pass: Pass, among: readonly Verification[]): Flaw[] => {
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
  const stamps = stepFilesIn(root).map((step) => auditStamps(workspace, step, rows, units));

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

function chainLines(text: string): ChainLine[] {
  return text.split('\n').flatMap((line, index) => {
    if (line.trim() === '') return [];
    const data = parseJson(line.trim());
    if (data === undefined) return { line: index + 1 };
    const { prev, hash } = Object(data);
    return { line: index + 1, row: { prev, hash, isIntact: hashOfRow(Object(data)) === hash } };
  });
}
