/** A line of output that tells of something wrong. */
export const TROUBLE =
  /error|fail|fatal|panic|traceback|exception|not ok|not found|cannot |undefined|assert|denied|✖|✗|^E {2,}/im;

/** The end of an excerpt or, where that tells of nothing wrong, the last part that does. */
export function gistOf(excerpt: string, most: number): string {
  const lines = excerpt.trimEnd().split('\n');
  const last = lines.findLastIndex((line) => TROUBLE.test(line));
  if (last < 0 || last >= lines.length - most) return lines.slice(-most).join('\n');
  const end = last + 1 + Math.floor(most / 4);
  return [...lines.slice(Math.max(end - most + 1, 0), end), '…'].join('\n');
}
