/** Controls but for tab and line feed, the marks that reorder text, and what XML cannot hold. */
const UNSEEN = /[^\P{Cc}\t\n]|[\p{Cs}\u202A-\u202E\u2066-\u2069\uFFFE\uFFFF]/gu;

/** Text from a test, a diff or a model, with whatever would steer a terminal or hide in a page spelled out. */
export function visible(text: string): string {
  return text.replace(/\r$/gm, '').replace(UNSEEN, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16)}`;
  });
}
