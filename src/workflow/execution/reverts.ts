import { isTestFile } from '../../checks/guard/file-names.ts';
import { mapInTurn } from '../../model/async.ts';
import { gapsBetween } from '../../model/evidence/edits.ts';
import { revertedFiles } from '../../model/revert.ts';
import { type Proposal, standingProposals, type Unit } from '../../model/unit.ts';
import { diffOf } from '../../workspace/diff.ts';
import { readFromTree } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { now } from '../session.ts';

const PROSE = /\.(md|rst|txt)$/i;

/** The files from which this repair, with those before it, takes out what a person changed. */
export async function findReverts(workspace: Workspace, unit: Unit, proposal: Proposal): Promise<string[]> {
  if (!unit.base || !unit.execution?.repair) return [];
  const edits = gapsBetween(unit.base.tree, [...standingProposals(unit), { ...proposal, at: now() }], []);
  const touched = new Set(proposal.files);
  const reverted = await mapInTurn(edits, async ({ from, to }) => {
    const { files } = await diffOf(workspace, from, to);
    if (!files.some(({ path }) => touched.has(path))) return [];
    // Notes and tests that are left over do not make up for the change that they are about.
    const otherLines = files
      .filter(({ path }) => !touched.has(path) && !PROSE.test(path) && !isTestFile(path))
      .reduce((sum, { lines }) => sum + Math.max(lines?.added ?? 0, lines?.removed ?? 0), 0);
    const revertedIn = (tree: string): string[] => {
      const versions = proposal.files.map((path) => {
        const read = (source: string): string => readFromTree(workspace, source, path) ?? '';
        return { path, base: read(from), edited: read(to), repaired: read(tree) };
      });
      return revertedFiles(versions, otherLines);
    };
    const already = revertedIn(proposal.from);
    return revertedIn(proposal.to).filter((path) => !already.includes(path));
  });
  return [...new Set(reverted.flat())];
}
