import { shortHash, timeText } from '../../model/evidence/wording.ts';
import { count, listSome } from '../../model/text.ts';
import { standingProposals, type Unit } from '../../model/unit.ts';
import type { GateList } from '../../workflow/list-gates.ts';
import type { Status } from '../../workflow/status.ts';
import { nextLine } from './endings.ts';
import { failureLines, gateHeadline } from './gate-text.ts';
import { standingLines } from './review-text.ts';
import { line, type Style } from './style.ts';

const ARC = ['DRAFTING', 'RATIFIED', 'EXECUTING', 'VERIFYING', 'RETRO', 'CLOSED'];

export function statusText(style: Style, status: Status): string {
  const { unit, latest, open, unstarted, resumesAt, review } = status;
  const listed = (title: string, units: readonly Unit[]): string[] =>
    units.length > 0
      ? [`${title}:`, ...units.map(({ id, state, goal }) => line(`  ${id}  ${state}  ${goal}`))]
      : [];
  const lines = [
    ...(unit
      ? unitLines(style, unit)
      : open.length === 0
        ? [`No unit of work is open on ${line(status.branch)}.`]
        : []),
    ...(resumesAt ? [`The execution resumes at ${resumesAt}.`] : []),
    ...(latest
      ? [
          `Last pass, ${timeText(latest.pass.finished_at)} UTC, on tree ${shortHash(latest.pass.tree)}${latest.isCurrent ? '' : style.yellow(' (the tree has changed since)')}:`,
          ...latest.pass.gates.flatMap((gate) => [gateHeadline(style, gate), ...failureLines(gate, 3)]),
        ]
      : []),
    ...(review ? standingLines(review) : []),
    ...listed(unit ? 'Also open' : 'Open', open),
    ...listed('Not started', unstarted),
  ];
  return [...lines, nextLine(style, status.next)].join('\n');
}

export function gateListText({ source, gates, narrative }: GateList): string {
  const rows = [
    ...gates.map(({ id, check }) => [
      id,
      check.tier,
      id === check.name ? (check.run?.join(' ') ?? check.use) : check.name,
    ]),
    ...narrative.map(({ id, text }) => [id, '--', `narrative: ${text}`]),
  ];
  const width = Math.max(...rows.map(([id = '']) => id.length));
  const heading = `${count(gates.length, 'machine gate')} and ${count(narrative.length, 'narrative gate')}, from ${source}`;
  return [heading, ...rows.map(([id = '', ...rest]) => `  ${[id.padEnd(width), ...rest].join('  ')}`)]
    .map(line)
    .join('\n');
}

function unitLines(style: Style, unit: Unit): string[] {
  const { id, goal, state, step, base, passes, repairs } = unit;
  const arc = ARC.map((each) =>
    each === state ? style.bold(`[${each}]`) : style.dim(each.toLowerCase()),
  ).join(' > ');
  const files = [...new Set(standingProposals(unit).flatMap((proposal) => proposal.files))];
  const facts = [
    step && `step: ${step}`,
    base && `base: ${base.label}`,
    passes.length > 0 && `${count(passes.length, 'pass', 'passes')}, ${count(repairs, 'repair')}`,
    files.length > 0 && `applied: ${listSome(files)}`,
  ];
  return [
    style.bold(line(`${id}: ${goal}`)),
    `  ${ARC.includes(state) ? arc : state}`,
    ...facts.flatMap((fact) => (fact ? `  ${line(fact)}` : [])),
  ];
}
