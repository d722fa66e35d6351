const HEAD = 2400;
const TAIL = 1400;

/** The start and the end of what one test or one build printed, however much that was. */
export class Transcript {
  #head = '';
  #tail = '';
  #isCut = false;

  add(text: string): void {
    const room = HEAD - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    if (this.#tail.length <= 2 * TAIL) return;
    this.#tail = this.#tail.slice(-TAIL);
    this.#isCut = true;
  }

  toString(): string {
    const gap = this.#isCut || this.#tail.length > TAIL ? '\n…\n' : '';
    return (this.#head + gap + this.#tail.slice(-TAIL)).trim();
  }
}
