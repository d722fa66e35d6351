import type { Tier } from '../../core/check.ts';
import { LIMITS } from '../../core/limits.ts';
import { linesOf, oneLine, quoted, refusalAt } from '../../core/source-text.ts';
import { count } from '../../core/text.ts';
import { gateStart, type Item, itemText, parseItems } from '../../syntax/step-file/items.ts';
import type { Section } from '../../syntax/step-file/sections.ts';
import { findSection, printStep, type StepFile } from '../../syntax/step-file/step-file.ts';
import {
  checkOfMarker,
  findCheck,
  markersIn,
  type NamedCheck,
  nearMarkerIn,
  validChecks,
  validNames,
} from './markers.ts';

export interface NarrativeGate {
  id: string;
  /** Where the gate starts. */
  line: number;
  /** All that follows the id, on one line. */
  text: string;
}

export interface MachineGate extends NarrativeGate {
  tier: Tier;
  check: string;
}

export interface StepGates {
  machine: MachineGate[];
  narrative: NarrativeGate[];
}

const EXAMPLE = '`G1  The suite passes. [T1:pytest]`';

/** Refuses any gate that could not be run. `known` are the config's checks and the detected ones. */
export function parseGates(step: StepFile, known: readonly NamedCheck[]): StepGates {
  const gates: StepGates = { machine: [], narrative: [] };
  const valid = validChecks(known);
  for (const item of gateBlocks(step)) {
    const gate = { id: item.id, line: item.line, text: itemText(item) };
    const check = checkOfGate(step.path, item, valid);
    if (check) gates.machine.push({ ...gate, tier: check.tier, check: check.name });
    else gates.narrative.push(gate);
  }
  return gates;
}

export function requireMachineGates(step: StepFile, { machine, narrative }: StepGates): void {
  if (machine.length > 0) return;
  const refuse = (line: number, found: string, next: string): Error =>
    refusalAt(
      { path: step.path, line },
      `no machine gate: ${found}. A machine gate looks like ${EXAMPLE}.`,
      next,
    );
  const section = findSection(step, 'gates');
  if (section === undefined) {
    const line = linesOf(printStep(step)).findIndex((text) => /^[^a-z]*verification gates/i.test(text)) + 1;
    const why = line > 0 ? ' (this line is not a heading: it is indented, fenced or has no `##`)' : '';
    const next = `start a line of ${step.path} with \`## (3) Verification gates\`, and list the gates under it`;
    throw refuse(line || 1, `there is no "Verification gates" section${why}`, next);
  }
  const found =
    narrative.length > 0
      ? `there ${narrative.length === 1 ? 'is' : 'are'} only ${count(narrative.length, 'narrative gate')}, with no marker`
      : `the gates section ${section.body.trim() === '' ? 'is empty' : 'has no line that starts with `G1`'}`;
  throw refuse(section.line, found, `add a gate with a marker to ${step.path}`);
}

function gateBlocks(step: StepFile): Item[] {
  const { path } = step;
  const [section, second] = step.sections.filter(({ name }) => name === 'gates');
  if (section === undefined) return [];
  if (second) {
    const cause = `a second gates section; the first is on line ${section.line}.`;
    throw refusalAt({ path, line: second.line }, cause, 'put all the gates in one section');
  }
  const { before, items } = parseItems(section.heading + section.body, section.line, gateStart);
  const extra = items[LIMITS.gates];
  if (extra) {
    const cause = `${items.length} gates, over the limit of ${LIMITS.gates}.`;
    throw refusalAt({ path, line: extra.line }, cause, 'split the work into several steps');
  }
  const opening = oneLine(before.join(' '));
  const stray = markersIn(opening)[0]?.typed ?? nearMarkerIn(opening, () => false);
  if (stray !== undefined) {
    const place = { path, line: lineNumber(stray, { line: section.line, lines: before }) };
    throw refusalAt(
      place,
      `${quoted(stray)} belongs to no gate, so it would never run.`,
      `start its line with an id, as in ${EXAMPLE}`,
    );
  }
  requireDistinctIds(path, items);
  requireNotCutShort(step, section, items);
  return items;
}

function requireDistinctIds(path: string, items: readonly Item[]): void {
  const lines = new Map<string, number>();
  for (const { id, line } of items) {
    if (lines.has(id)) {
      const cause = `${id} is repeated; the first is on line ${lines.get(id)}.`;
      throw refusalAt(
        { path, line },
        cause,
        `give it an id of its own, or rewrap the line so that it does not start with ${id}`,
      );
    }
    lines.set(id, line);
  }
}

/** A stray `## line`, with the list of gates going on under it. */
function requireNotCutShort(step: StepFile, section: Section, items: readonly Item[]): void {
  const next = step.sections[step.sections.indexOf(section) + 1];
  if (next === undefined || next.name !== undefined || next.numbered) return;
  const following = parseItems(next.body, next.line + 1, gateStart).items;
  const nextId = `G${Number(items.at(-1)?.id.slice(1) ?? 0) + 1}`;
  if (following[0]?.id !== nextId || !following.some((item) => markersIn(itemText(item)).length > 0)) return;
  throw refusalAt(
    { path: step.path, line: next.line },
    `${quoted(next.heading)} ends the gates section, so ${nextId} under it would never run.`,
    'add a `#` to make that line a subheading, or number it as a section of its own, as in `## (7) Notes`',
  );
}

function checkOfGate(path: string, item: Item, valid: readonly NamedCheck[]): NamedCheck | undefined {
  const text = itemText(item);
  const [marker, second] = markersIn(text);
  if (marker && second) {
    const cause = `${item.id} has two markers, ${quoted(marker.typed)} and ${quoted(second.typed)}.`;
    throw refusalAt(
      { path, line: lineNumber(second.typed, item) },
      cause,
      'give each marker a gate of its own, on a line that starts with `G<n>`',
    );
  }
  const near = nearMarkerIn(text, (name) => findCheck(name, valid) !== undefined);
  if (near !== undefined) {
    const cause = `${item.id} has ${quoted(near)}, which looks like a marker but is not one. ${validNames(valid)}`;
    throw refusalAt({ path, line: lineNumber(near, item) }, cause, `write it as in ${EXAMPLE}, or reword it`);
  }
  return marker && checkOfMarker(item.id, marker, valid, { path, line: lineNumber(marker.typed, item) });
}

/** The line of a block that holds `piece`; its first line if the piece is wrapped. */
function lineNumber(piece: string, { line, lines }: Omit<Item, 'id'>): number {
  return (
    line +
    Math.max(
      0,
      lines.findLastIndex((text) => oneLine(text).includes(piece)),
    )
  );
}
