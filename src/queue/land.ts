import { join } from 'node:path';
import { UsageError } from '../core/errors.ts';
import { LEDGER_FILE } from '../core/paths.ts';
import { oneLine } from '../core/source-text.ts';
import type { Unit } from '../core/unit.ts';
import { keptFilesFolder, listOwnFiles } from '../repo/own-files.ts';
import type { Edit } from '../repo/trees.ts';
import { editTree, MODES, readChanges, readFromTree, writeBlob } from '../repo/trees.ts';
import type { Workspace } from '../repo/workspace.ts';
import type { Session } from '../session/session.ts';
import { now } from '../session/session.ts';
import { parseStep } from '../syntax/step-file/step-file.ts';
import { ledgerRows, withLedgerRow } from '../units/ledger/rows.ts';
import type { LedgerRow } from '../units/ledger/table.ts';
import type { Branch } from './branch.ts';
import type { Job } from './job.ts';
import { mergeTrees } from './merge.ts';

/** Whether the work stands on the branch as it is now, and was judged in this clone. */
export function isOnTip({ record }: Job, branch: Branch): boolean {
  return record.base.commit === branch.tip && record.combined !== 'due';
}

/** Puts verified work on the branch's tip, conflicts and all. */
export async function combine(workspace: Workspace, branch: Branch, job: Job): Promise<void> {
  const { base: old, conflicts: unresolved } = job.record;

  const base = await branch.readBase();
  const { tree, conflicts } = await mergeTrees(workspace, old.tree, job.readTree(), base.tree);
  job.save({
    base,
    tree,
    conflicts: [...new Set([...unresolved, ...conflicts])],
    at: now(),
    combined: 'done',
  });
}

/** One commit: the verified change, the step with its records, and the unit's row of the ledger. */
export async function commitUnit(session: Session, branch: Branch, job: Job, unit: Unit): Promise<string> {
  const { workspace, mask } = session;
  const { step = '', passes } = unit;
  const pass = passes.at(-1);
  if (!pass || job.record.base.commit !== branch.tip)
    throw new Error(`${unit.id} was not verified on the tip`);
  const tip = await workspace.git.line(['rev-parse', `${branch.tip}^{tree}`]);
  const other = readFromTree(workspace, tip, step);
  if (other !== undefined && parseStep(step, other).unit !== unit.id)
    throw new UsageError(
      `${step} on ${branch.name} is another unit's`,
      `give ${unit.id} a step of its own: b3ubot draft ${unit.id}`,
    );

  const change = readChanges(workspace, job.record.base.tree, pass.tree).map(
    ({ path, after }): Edit => [path, after],
  );
  const row = { unit: unit.id, state: 'CLOSED', step, tree: pass.tree };
  const records = [...(await storeRecords(workspace, job)), ...(await storeLedger(workspace, tip, row))];
  const tree = await editTree(workspace, tip, [...change, ...records]);
  const gates = pass.gates.map(({ check }) => check).join(', ');
  return branch.commit(
    unit.id,
    tree,
    mask(`${unit.id}: ${oneLine(job.item.goal)}\n\nPlanned in ${step}. Passed: ${gates}.`),
  );
}

async function storeRecords(workspace: Workspace, job: Job): Promise<Edit[]> {
  const folder = keptFilesFolder(job.place);
  const paths = listOwnFiles(folder);
  const ignored = await workspace.git.answer(['check-ignore', '--', ...paths], {
    env: { GIT_LITERAL_PATHSPECS: '0' },
  });
  const kept = paths.filter((path) => path !== LEDGER_FILE && !ignored?.split('\n').includes(path));
  const hashes = await workspace.git.lines(
    ['hash-object', '-w', '--no-filters', '--', ...kept.map((path) => join(folder, path))],
    [],
  );
  return kept.map((path, index) => [path, { mode: MODES.file, hash: hashes[index] ?? '' }]);
}

/** Only a row that was committed, since git would not merge over one that was not. */
async function storeLedger(workspace: Workspace, tip: string, row: Omit<LedgerRow, 'goal'>): Promise<Edit[]> {
  const text = readFromTree(workspace, tip, LEDGER_FILE) ?? '';
  if (!ledgerRows(text)?.some(({ unit }) => unit.toLowerCase() === row.unit.toLowerCase())) return [];
  return [[LEDGER_FILE, { mode: MODES.file, hash: await writeBlob(workspace, withLedgerRow(text, row)) }]];
}
