import { fencedLines, linesOf } from '../../core/source-text.ts';
import { gateStart } from './items.ts';

const TITLES = [
  ['status', /^status\b/],
  ['ground truth', /^ground[ -]truth\b/],
  ['delivers', /^(?:what (?:\S+ ){0,4}delivers?|delivers|deliverables)\b/],
  ['gates', /^(?:verification[ -]gates?\b|gates ?(?:$|[:(]))/],
  ['locks', /^locks?\b/],
  ['questions', /^(?:open )?questions?\b/],
  ['acceptance', /^acceptance\b/],
] as const;
export type SectionName = (typeof TITLES)[number][0];

interface Heading {
  /** `undefined` for a section of the author's own. */
  name: SectionName | undefined;
  /** How many `#` it has. */
  level: number;
  numbered: boolean;
}

export interface Section extends Heading {
  line: number;
  /** The heading's line and the lines under it, exactly as saved. */
  heading: string;
  body: string;
}

const USUAL_LEVEL = 2;
const SECTION_NUMBER = /^(?:§ ?)?\(?\d+[a-z]?(?:\)|\b)[ .:–—-]*/;

/** Splits a text at its headings. `header` is all that stands before the first. */
export function splitSections(text: string): { header: string; sections: Section[] } {
  const lines = linesOf(text);
  const fenced = fencedLines(lines);
  const titleIndex = lines.findIndex((line) => line.trim() !== '');
  const margin = Math.max(0, lines[titleIndex]?.search(/\S/) ?? 0);
  const sections: Section[] = [];
  let header = '';
  lines.forEach((line, index) => {
    const current = sections.at(-1);
    const heading = fenced[index] ? undefined : headingOf(line, margin);
    const isFileTitle = index === titleIndex && !(heading?.numbered || heading?.name === 'gates');
    if (heading && !isFileTitle && startsSection(heading, current)) {
      const { name, level, numbered } = heading;
      sections.push({ name, level, numbered, line: index + 1, heading: line, body: '' });
    } else if (current) current.body += line;
    else header += line;
  });
  return { header, sections };
}

/** `margin` is the indent of the whole file, which a paste can give it. Deeper than that is quoted text. */
function headingOf(line: string, margin: number): Heading | undefined {
  const [marks, hashes] = /^\s*(#{1,6})(?!#)/.exec(line) ?? [];
  if (marks === undefined || hashes === undefined) return undefined;
  if (marks.length - hashes.length > margin + 3 || gateStart(line)) return undefined;
  const title = line
    .slice(marks.length)
    .replace(/[*_`#\p{Cf}]/gu, '')
    .replace(/\s+/g, ' ')
    .trim()
    .toLowerCase();
  if (title === '') return undefined;
  const words = title.replace(SECTION_NUMBER, '');
  const name = TITLES.find(([, pattern]) => pattern.test(words))?.[0];
  return { name, level: hashes.length, numbered: words !== title };
}

/** A subheading or a `# comment` stays in its section, so that it cannot cut off the gates after it. */
function startsSection({ name, level, numbered }: Heading, current: Section | undefined): boolean {
  if (name !== undefined && numbered) return true;
  if (current === undefined) return name !== undefined || level === USUAL_LEVEL;
  if (name === 'gates' && current.name !== 'gates') return true;
  return level === current.level || (level === USUAL_LEVEL && level < current.level);
}
