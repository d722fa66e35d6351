import type { Reply } from './provider.ts';

export const NO_REASON = 'no reason was given';

/** Models like to dress the line up as Markdown. */
const GIVE_UP_LINE = /^[ \t>#*_`-]*GIVE UP[*_`]*:[*_]*(.*)/ms;

/** An answer gives up by ending on `GIVE UP: <reason>`. The words earlier in it are only a quotation. */
export function replyOf(text: string): Reply {
  const paragraphs = text.trim().split(/\n\s*\n/);
  const reason = GIVE_UP_LINE.exec(paragraphs.at(-1) ?? '')?.[1];
  if (reason === undefined) return { text };
  return { text, gaveUp: reason.replace(/(?:\n```|\*\*)$/, '').trim() || NO_REASON };
}
