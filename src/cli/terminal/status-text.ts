import { showCheck } from '../../core/check.ts';
import { count, firstLine, listSome, visible } from '../../core/text.ts';
import { appliedProposals, type Unit } from '../../core/unit.ts';
import { timeText } from '../../core/wording.ts';
import { stepName } from '../../review/steps.ts';
import type { GateList } from '../../units/gates.ts';
import type { Next } from '../../units/next.ts';
import type { ShownPass, WorkspaceStatus } from '../../units/status.ts';
import { nextLine } from './endings.ts';
import { briefLines, notRunLines } from './gate-text.ts';
import { standingLines } from './review-text.ts';
import { indented, line, type Style } from './style.ts';

const RESUMPTIONS: Record<string, string> = {
  context_assembly: 'gathering what the provider is to be told',
  provider_run: 'asking the provider for the change',
  human_gate: 'your look at the proposed diff',
  tool_call: 'applying the approved diff',
};
const ARC = ['DRAFTING', 'RATIFIED', 'EXECUTING', 'VERIFYING', 'RETRO', 'CLOSED'];
const MOST_LISTED = 5;

export function statusText(style: Style, status: WorkspaceStatus): string {
  const { unit, latest, open, unstarted, planned, elsewhere, resumesAt, review, running } = status;
  const brief = ({ id, state, goal }: Unit): string => `${id}  ${state}  ${goal}`;
  return [
    ...(unit ? unitLines(style, unit) : []),
    !unit && open.length === 0 && `No unit of work is open on ${line(status.branch)}.`,
    running &&
      style.yellow(line(`\`b3ubot ${running.purpose}\` is running here, as process ${running.pid}.`)),
    !running && resumesAt && `The execution resumes with ${RESUMPTIONS[resumesAt] ?? resumesAt}.`,
    ...(latest ? passLines(style, latest) : []),
    ...(review ? standingLines(review) : []),
    ...listed(unit ? 'Also open' : 'Open', open.map(brief)),
    ...listed('Not started', unstarted.map(brief)),
    ...listed(
      'Open on another branch, and there again when a branch of that name is checked out',
      elsewhere.map(({ id, state, branch }) => `${id}  ${state}  on ${branch}`),
    ),
    ...listed(
      'Planned in the ledger',
      planned.map((row) => `${row.unit}  ${row.goal}`),
    ),
    nextLine(style, status.next),
  ]
    .filter(Boolean)
    .join('\n');
}

function passLines(style: Style, { pass, isCurrent }: ShownPass): string[] {
  const since = isCurrent ? '' : style.yellow(' (the tree has changed since)');
  return [
    `Last pass, ${timeText(pass.finished_at)} UTC${since}:`,
    ...pass.gates.flatMap((gate) => briefLines(style, gate, 3)),
  ];
}

function listed(title: string, items: readonly string[]): string[] {
  const rest = items.length > MOST_LISTED ? [`and ${items.length - MOST_LISTED} more`] : [];
  const lines = [...items.slice(0, MOST_LISTED), ...rest].map((item) => `  ${line(item)}`);
  return items.length > 0 ? [`${title}:`, ...lines] : [];
}

export function gateListText(style: Style, { source, gates, narrative, notRun }: GateList): string {
  const rows = [
    ...gates.map(({ id, check }) => [
      id,
      check.tier,
      check.ci
        ? `${firstLine(showCheck(check))}  (${check.ci.file})`
        : id === check.name
          ? (check.run?.join(' ') ?? check.use)
          : check.name,
    ]),
    ...narrative.map(({ id, text }) => [id, '--', `narrative: ${text}`]),
  ];
  const width = Math.max(...rows.map(([id = '']) => id.length));
  const heading = `${count(gates.length, 'machine gate')} and ${count(narrative.length, 'narrative gate')}, from ${source}`;
  const lines = [heading, ...rows.map(([id = '', ...rest]) => `  ${[id.padEnd(width), ...rest].join('  ')}`)];
  return [...lines.map(line), ...notRunLines(style, notRun)].join('\n');
}

function unitLines(style: Style, unit: Unit): string[] {
  const { id, goal, state, step, base, passes, repairs } = unit;
  const arc = ARC.map((each) =>
    each === state ? style.bold(`[${each}]`) : style.dim(each.toLowerCase()),
  ).join(' > ');
  const files = [...new Set(appliedProposals(unit).flatMap((proposal) => proposal.files))];
  const facts = [
    step && `step: ${stepName(step)}`,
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

export function nextText(style: Style, { step, text, details, handler, next }: Next): string {
  return [
    `${style.bold('Step:')} ${stepName(step)}`,
    visible(text),
    ...details.map((detail) => indented(detail, '  | ')),
    handler && `${style.bold('Handler:')} ${line(handler)}`,
    nextLine(style, next),
  ]
    .filter(Boolean)
    .join('\n');
}
