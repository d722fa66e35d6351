import { stripVTControlCharacters } from 'node:util';
import { clip } from './text.ts';

/** A line of output that tells of something wrong. */
const ERROR_LINE =
  /error|fail|fatal|panic|traceback|exception|not ok|not found|cannot |undefined|assert|denied|✖|✗|^E {2,}/im;

/** The end of an excerpt or, where that tells of nothing wrong, the last part that does. */
export function summarizeExcerpt(excerpt: string, most: number): string {
  const lines = excerpt.trimEnd().split('\n');
  const last = lines.findLastIndex((line) => ERROR_LINE.test(line));
  if (last < 0 || last >= lines.length - most) return lines.slice(-most).join('\n');
  const end = last + 1 + Math.floor(most / 4);
  return [...lines.slice(Math.max(end - most + 1, 0), end), '…'].join('\n');
}

const STATED_TOTAL =
  /^\W*(?:Total|Tests(?: run)?):? +(\d+)\b|^\W*(?:Ran |OK \(|PASSED\W+)?(\d+) (?:tests?|specs?|examples?|runs?|passing|passed)\b/gm;

/** How many tests a runner's summary says that it ran. */
export function findStatedTotal(excerpt: string): number | undefined {
  const match = [...excerpt.matchAll(STATED_TOTAL)].at(-1);
  return match && Number(match[1] ?? match[2]);
}

/** Stack frames inside Node tell a reader nothing, and cost a model tokens. */
const RUNTIME_FRAME = /^ +at (?:.* \()?node:.*\d\)?\n/gm;
const LINES_BEFORE = 3;
const LINES_AFTER = 8;
const LONGEST_LINE = 400;
const AROUND_ERRORS_BYTES = 8000;
const TAIL_BYTES = 3000;

/** Picks from a log of any size, block by block, the lines around its first errors and its end. */
export class Excerpt {
  #aroundErrors: string[] = [];
  #room = AROUND_ERRORS_BYTES;
  /** What came after the last line that was picked. */
  #rest = '';
  #restIsCut = false;
  #linesOwed = 0;
  #seen = new Set<string>();

  add(output: string): void {
    const block = output.replace(RUNTIME_FRAME, '');
    if (this.#room > 0 && (this.#linesOwed > 0 || ERROR_LINE.test(block))) {
      for (const line of block.replace(/\n$/, '').split('\n')) this.#addLine(line);
    } else {
      this.#pass(block);
    }
  }

  toString(): string {
    const tail = [...(this.#restIsCut ? ['…'] : []), ...this.#restLines()];
    return stripVTControlCharacters([...this.#aroundErrors, ...tail].join('\n')).trim();
  }

  #addLine(line: string): void {
    if (this.#room > 0 && this.#isNewTrouble(line)) {
      const before = this.#restLines();
      if (this.#restIsCut || before.length > LINES_BEFORE) this.#pick('…');
      for (const earlier of before.slice(-LINES_BEFORE)) this.#pick(earlier);
      this.#rest = '';
      this.#restIsCut = false;
      this.#linesOwed = LINES_AFTER + 1;
    }
    if (this.#room > 0 && this.#linesOwed > 0) {
      this.#linesOwed--;
      this.#pick(line);
    } else {
      this.#pass(`${line}\n`);
    }
  }

  /** A warning that repeats with other numbers must not crowd out the one real error after it. */
  #isNewTrouble(line: string): boolean {
    if (!ERROR_LINE.test(line)) return false;
    const shape = line.slice(0, LONGEST_LINE).replace(/\d+/g, '');
    return !this.#seen.has(shape) && Boolean(this.#seen.add(shape));
  }

  #pick(line: string): void {
    const shown = clip(line, LONGEST_LINE);
    this.#aroundErrors.push(shown);
    this.#room -= shown.length + 1;
  }

  #pass(text: string): void {
    this.#rest += text;
    if (this.#rest.length <= TAIL_BYTES) return;
    const kept = this.#rest.slice(-TAIL_BYTES);
    this.#rest = kept.slice(kept.slice(0, -1).indexOf('\n') + 1);
    this.#restIsCut = true;
  }

  #restLines(): string[] {
    return this.#rest === '' ? [] : this.#rest.replace(/\n$/, '').split('\n');
  }
}
