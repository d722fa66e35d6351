import { count, visible } from '../../core/text.ts';
import type { RestoreResult } from '../../hooks/snapshots/restore.ts';
import type { SavedSnapshot } from '../../store/snapshots.ts';
import { filesText, patchText } from './diff-text.ts';
import { nextLine } from './endings.ts';
import type { Style } from './style.ts';
import { line } from './style.ts';

const BEFORE: Record<SavedSnapshot['reason'], (label: string) => string> = {
  prompt: (label) => `before the turn "${label}"`,
  command: (label) => `before ${label}`,
  restore: (label) => `before the restore of ${label}`,
};

export function restoreText(style: Style, { snapshots, diff, message, next }: RestoreResult): string {
  const width = String(snapshots[0]?.id).length;
  const rows = snapshots.map(({ id, at, reason, label, branch, lost = [] }) => {
    const time = new Date(at).toLocaleString('sv').slice(0, 16);
    const loss = lost.length > 0 ? style.yellow(`  lost work in ${count(lost.length, 'file')}`) : '';
    return `  ${style.bold(String(id).padStart(width))}  ${style.dim(time)}  ${line(`${branch}  ${BEFORE[reason](label)}`)}${loss}`;
  });
  return [
    ...(rows.length > 0 ? ['Snapshots:', ...rows] : []),
    diff && `${patchText(style, diff)}\n${filesText(style, diff.files)}`,
    `${visible(message).replace(/^./, (letter) => letter.toUpperCase())}.`,
    nextLine(style, next),
  ]
    .filter(Boolean)
    .join('\n');
}

export function restoreJson({ snapshots, files, restored, diff, message, next }: RestoreResult): object {
  const listed = snapshots.map(({ id, at, reason, label, branch, tree, lost = [] }) => ({
    ...{ id, reason, label, branch, tree, lost },
    at: new Date(at).toISOString(),
  }));
  return { message, next: next ?? null, restored, files, diff: diff?.patch, snapshots: listed };
}
