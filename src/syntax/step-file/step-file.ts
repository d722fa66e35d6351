import { posix } from 'node:path';
import { LIMITS, requireSize } from '../../core/limits.ts';
import { stepNumberOf } from '../../core/paths.ts';
import { BOM, linesOf, rejectNul } from '../../core/source-text.ts';
import { type Header, readHeader } from './header.ts';
import { type Section, type SectionName, splitSections } from './sections.ts';

/** A step file in parts that join up to its exact bytes, with what its header says. */
export interface StepFile extends Omit<Header, 'unit'> {
  path: string;
  unit: string;
  bom: string;
  /** All that stands before the first section. */
  header: string;
  sections: Section[];
}

export function parseStep(path: string, text: string): StepFile {
  requireSize(
    path,
    text,
    LIMITS.stepFileBytes,
    'move the long parts to other files, and name them in the step',
  );
  rejectNul(path, text);
  const bom = text.startsWith(BOM) ? BOM : '';
  const { header, sections } = splitSections(text.slice(bom.length));
  const { unit, ...fields } = readHeader(header);
  const number = stepNumberOf(path);
  const unitByPath = number === undefined ? posix.parse(path).name : `step.${number}`;
  return { path, unit: unit ?? unitByPath, ...fields, bom, header, sections };
}

export function printStep({ bom, header, sections }: StepFile): string {
  return bom + header + sections.map(({ heading, body }) => heading + body).join('');
}

export function findSection(step: StepFile, name: SectionName): Section | undefined {
  return step.sections.find((section) => section.name === name);
}

/** A section for reading: without its heading, its indent and the blank lines around it. */
export function sectionText(step: StepFile, name: SectionName): string | undefined {
  const section = findSection(step, name);
  if (section === undefined) return undefined;
  const lines = linesOf(section.body).map((line) => line.trimEnd());
  const indent = lines.reduce((least, line) => (line ? Math.min(least, line.search(/\S/)) : least), Infinity);
  const text = lines.map((line) => line.slice(indent)).join('\n');
  return text.replace(/^\n+/, '').trimEnd();
}
