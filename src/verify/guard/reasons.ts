import type { Weakening } from '../../core/gate-result.ts';
import { testKey } from '../../core/gate-result.ts';
import { LIMITS } from '../../core/limits.ts';
import { isReasonFile, STEPS_FOLDER } from '../../core/paths.ts';
import { oneLine } from '../../core/source-text.ts';
import { hashJson } from '../../os/digest.ts';
import { listOwnFiles, readFile, writeFile } from '../../repo/own-files.ts';
import type { Workspace } from '../../repo/workspace.ts';

/** Each acceptance has a file of its own, so that two branches never conflict. Gives its path. */
export function writeReason(workspace: Workspace, reason: string, weakenings: readonly Weakening[]): string {
  const marks = weakenings.map(markOf);
  const path = `${STEPS_FOLDER}/accepted.${hashJson(marks).slice(0, 8)}.txt`;
  const rows = weakenings.map(({ id }, place) => `    ${marks[place]}  ${oneLine(id)}`);
  writeFile(
    workspace,
    path,
    [`Reason: ${oneLine(reason)}`, '', 'Accepted by the author:', ...rows, ''].join('\n'),
  );
  return path;
}

/** Adds the reasons that were given for these very changes. A reason accepts nothing. */
export function withReasons<T extends Weakening>(workspace: Workspace, weakenings: readonly T[]): T[] {
  if (weakenings.length === 0) return [];
  const texts = listOwnFiles(workspace.root)
    .filter(isReasonFile)
    .map((path) => readFile(workspace, path, LIMITS.stepFileBytes) ?? '');
  return weakenings.map((weakening) => {
    const text = texts.find((each) => each.includes(markOf(weakening)));
    const reason = text && /^\W*Reason:[ \t]*(\S.*)/im.exec(text)?.[1]?.trim();
    return reason ? { ...weakening, reason } : weakening;
  });
}

/** How a test fails may differ between machines. */
function markOf(weakening: Weakening): string {
  return hashJson(testKey(weakening)).slice(0, 12);
}
