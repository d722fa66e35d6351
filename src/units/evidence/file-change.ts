import { parsePatch, type StructuredPatch } from 'diff';
import * as z from 'zod/mini';
import { clip, count } from '../../core/text.ts';

export const fileChangeSchema = z.object({
  path: z.string(),
  status: z.enum(['added', 'deleted', 'changed']),
  /** What the lines cannot show: a new mode, or binary content. */
  note: z.optional(z.string()),
  test_side: z.boolean(),
  added: z.number(),
  removed: z.number(),
  /** The hunks of a unified diff, each from its `@@` line. */
  lines: z.array(z.string()),
  /** How many more lines there are. */
  omitted: z.number(),
});
export type FileChange = z.infer<typeof fileChangeSchema>;

const LINES_PER_FILE = 400;
const LINES_PER_DIFF = 5000;
const LINE_LENGTH = 500;

/** Every file of a git diff is listed and counted, but only as many lines are kept as a person would read. */
export function parseFileChanges(
  diff: string,
  isTestSide: (path: string) => boolean,
  mask: (text: string) => string,
): FileChange[] {
  let room = LINES_PER_DIFF;
  return parsePatch(diff)
    .filter((patch) => patch.isGit)
    .map((patch) => {
      const path = withoutPrefix(patch.isDelete ? patch.oldFileName : patch.newFileName);
      const all = patch.hunks.flatMap((hunk) => [
        `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
        ...hunk.lines,
      ]);
      const masked = all.length === 0 ? [] : mask(all.join('\n')).split('\n');
      const lines = masked.slice(0, Math.min(room, LINES_PER_FILE)).map((line) => clip(line, LINE_LENGTH));
      room -= lines.length;
      return {
        path,
        status: changeStatus(patch),
        note: changeNote(patch),
        test_side: isTestSide(path),
        added: all.filter((line) => line.startsWith('+')).length,
        removed: all.filter((line) => line.startsWith('-')).length,
        lines,
        omitted: masked.length - lines.length,
      };
    });
}

/** "+12 −3". */
export function lineCounts(files: readonly FileChange[]): string {
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  return `+${total('added')} −${total('removed')}`;
}

/** "2 files, +12 −3". */
export function changeSize(files: readonly FileChange[]): string {
  return `${count(files.length, 'file')}, ${lineCounts(files)}`;
}

function withoutPrefix(name = ''): string {
  return name.replace(/^[ab]\//, '');
}

function changeStatus({ isCreate, isDelete }: StructuredPatch): FileChange['status'] {
  if (isCreate) return 'added';
  return isDelete ? 'deleted' : 'changed';
}

function changeNote({ oldMode, newMode, isBinary }: StructuredPatch): string | undefined {
  const notes = [oldMode && newMode && `mode ${oldMode} → ${newMode}`, isBinary && 'binary'];
  return notes.filter(Boolean).join(', ') || undefined;
}
