import type { GateResult } from '../../core/gate-result.ts';
import type { Evidence } from './evidence.ts';
import type { FileChange } from './file-change.ts';

const LEFT_OUT = 'left out, since it may quote a file that is not in the final change';

/**
 * Without the content of any file that is not in the final change. Such a file is still named and counted.
 * `otherTrees` are those that held one, so that what checks and reviewers said of them may quote it.
 */
export function confinedToFinalChange(
  evidence: Evidence,
  finalPaths: ReadonlySet<string>,
  otherTrees: ReadonlySet<string>,
): Evidence {
  const confine = (files: FileChange[]): FileChange[] =>
    files.map((file) =>
      finalPaths.has(file.path) ? file : { ...file, lines: [], omitted: file.omitted + file.lines.length },
    );
  const gatesOn = (tree: string | null, gates: GateResult[]): GateResult[] =>
    tree !== null && otherTrees.has(tree) ? gates.map(withoutOutput) : gates;
  const { changes, edits, passes, review } = evidence;
  const dropped = new Set(
    [...changes, ...edits]
      .flatMap(({ files }) => files.map(({ path }) => path))
      .filter((path) => !finalPaths.has(path)),
  );
  return {
    ...evidence,
    files: confine(evidence.files),
    changes: changes.map((change) => ({
      ...change,
      summary: change.files.some(({ path }) => dropped.has(path)) ? '' : change.summary,
      files: confine(change.files),
    })),
    edits: edits.map((edit) => ({ ...edit, files: confine(edit.files) })),
    gates: gatesOn(evidence.tree, evidence.gates),
    passes: passes.map((pass) => ({ ...pass, gates: gatesOn(pass.tree, pass.gates) })),
    review: review && {
      ...review,
      history: review.history.map((ruling) =>
        otherTrees.has(ruling.tree) ? { ...ruling, reasons: [LEFT_OUT] } : ruling,
      ),
      findings: review.findings.map((finding) =>
        dropped.has(finding.file ?? '') ? { ...finding, summary: LEFT_OUT } : finding,
      ),
    },
  };
}

function withoutOutput(gate: GateResult): GateResult {
  return {
    ...gate,
    excerpt: undefined,
    failures: gate.failures.map((failure) => ({ ...failure, message: LEFT_OUT, details: undefined })),
    weakened: gate.weakened.map((weakening) => ({ ...weakening, message: undefined })),
  };
}
