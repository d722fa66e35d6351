import { gapAfter, lineEndOf, linesOf, oneLine } from '../../core/source-text.ts';
import { findSection, parseStep, printStep, type StepFile } from '../../syntax/step-file/step-file.ts';

/** A stamp in §(0): a title in capitals, then a `| key: value` line for each field. */
export interface StepRecord {
  title: string;
  fields: Record<string, string>;
}

/** A record as it stands in §(0), or a line of the person's own notes. */
interface Block {
  text: string;
  record?: StepRecord;
}

const INDENT = '    ';
const TITLE = /^[A-Z][A-Z\d _-]*$/;

export function parseStamps(step: StepFile): StepRecord[] {
  return splitBlocks(step).flatMap((block) => block.record ?? []);
}

export function withRecord(original: StepFile, record: StepRecord): StepFile {
  const step = withStatusSection(original);
  const lineEnd = lineEndOf(printStep(step));
  const text = printRecord(record, lineEnd);
  const blocks = splitBlocks(step);
  const old = blocks.find((block) => block.record?.title === record.title);
  if (old === undefined) {
    return editStatus(step, (heading, body) => body + gapAfter(heading + body, lineEnd) + text);
  }
  const itemText = (block: Block): string => (block.record?.title === record.title ? '' : block.text);
  return editStatus(step, () => blocks.map((block) => (block === old ? text : itemText(block))).join(''));
}

export function withoutRecord(step: StepFile, title: string): StepFile {
  const kept = splitBlocks(step).filter((block) => block.record?.title !== title);
  return editStatus(step, () => kept.map((block) => block.text).join(''));
}

/** What ratifying freezes: all but §(0), however the lines end and whatever blanks trail them. */
export function frozenText(step: StepFile): string {
  const status = findSection(step, 'status');
  const sections = step.sections.filter((section) => section !== status);
  return [step.header, ...sections.map(({ heading, body }) => heading + body)]
    .map((part) =>
      linesOf(part.trimEnd())
        .map((line) => line.trimEnd())
        .join('\n'),
    )
    .filter((part) => part !== '')
    .join('\n\n');
}

function splitBlocks(step: StepFile): Block[] {
  const lines = linesOf(findSection(step, 'status')?.body ?? '');
  const blocks: Block[] = [];
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    const title = lines[start]?.trim() ?? '';
    // A note in capitals is not a record, but an engine's stamp is one even with its fields gone.
    if (!TITLE.test(title) || !(isField(lines[end]) || /^ENGINE .* RECORD$/.test(title))) {
      blocks.push({ text: lines[start] ?? '' });
      continue;
    }
    while (isField(lines[end])) end++;
    const fields = Object.fromEntries(lines.slice(start + 1, end).flatMap(readField));
    if (lines[end]?.trim() === '') end++;
    blocks.push({ text: lines.slice(start, end).join(''), record: { title, fields } });
  }
  return blocks;
}

function isField(line: string | undefined): boolean {
  return line?.trimStart().startsWith('|') ?? false;
}

function readField(line: string): [string, string][] {
  const [, key, value] = /^\|([^:]*):(.*)/s.exec(line.trim()) ?? [];
  return key === undefined || value === undefined ? [] : [[key.trim(), value.trim()]];
}

function printRecord({ title, fields }: StepRecord, lineEnd: string): string {
  if (!TITLE.test(title)) throw new Error(`A record's title must be in capitals: ${title}`);
  const rows = Object.entries(fields).map(([key, value]) =>
    oneLine(`| ${key.replaceAll(':', '')}: ${value}`),
  );
  const lines = [title, ...(rows.length > 0 ? rows : ['|'])];
  return lines.map((line) => INDENT + line + lineEnd).join('') + lineEnd;
}

function editStatus(step: StepFile, newBody: (heading: string, body: string) => string): StepFile {
  const status = findSection(step, 'status');
  const sections = step.sections.map((section) =>
    section === status ? { ...section, body: newBody(section.heading, section.body) } : section,
  );
  return parseStep(step.path, printStep({ ...step, sections }));
}

function withStatusSection(step: StepFile): StepFile {
  if (findSection(step, 'status')) return step;
  const lineEnd = lineEndOf(printStep(step));
  // At the indent and level of the section after it, which would otherwise read as its subheading.
  const [first] = step.sections;
  const marks = /^\s*#+/.exec(first?.heading ?? '')?.[0] ?? '##';
  const heading = `${marks} (0) Status${lineEnd}`;
  const header = step.header + gapAfter(step.header, lineEnd) + heading;
  return parseStep(step.path, printStep({ ...step, header }));
}
