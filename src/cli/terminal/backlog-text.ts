import type { BacklogResult, QueuedUnit, Standing } from '../../core/backlog.ts';
import { costText, countStandings, elapsedText } from '../../core/backlog.ts';
import { firstLine, visible } from '../../core/text.ts';
import { OUTCOME_WORDS, shortHash } from '../../core/wording.ts';
import { nextLine, spendingLine } from './endings.ts';
import { columns } from './records-text.ts';
import type { Room } from './screen.ts';
import { fitted } from './screen.ts';
import type { Style } from './style.ts';
import { indented, line, PLAIN, resultColour } from './style.ts';

const COLOURS: Record<Standing, 'green' | 'cyan' | 'yellow' | 'dim'> = {
  landed: 'green',
  verified: 'cyan',
  landing: 'cyan',
  working: 'cyan',
  parked: 'yellow',
  blocked: 'yellow',
  ready: 'dim',
  waiting: 'dim',
};
/** What a board that is too short for every unit shows first. */
const URGENCY: readonly Standing[] = [
  'landing',
  'working',
  'verified',
  'parked',
  'blocked',
  'ready',
  'waiting',
  'landed',
];

/** No line is wider than the terminal, since one that wraps could not be erased. */
export function boardLines(style: Style, units: readonly QueuedUnit[], room: Room): string[] {
  const urgent = units.toSorted((a, b) => URGENCY.indexOf(a.standing) - URGENCY.indexOf(b.standing));
  const shown = new Set(urgent.slice(0, Math.max(1, room.rows - 3)));
  const rows = units.filter((unit) => shown.has(unit));
  const [header = '', ...lines] = unitsTable(PLAIN, rows)
    .split('\n')
    .map((text) => fitted(text, room.columns));
  const paint = (text: string, { standing }: QueuedUnit): string => style[COLOURS[standing]](text);
  return [
    style.dim(header),
    ...rows.map((unit, at) => paint(lines[at] ?? '', unit)),
    fitted(countStandings(units), room.columns),
  ];
}

function unitsTable(style: Style, units: readonly QueuedUnit[]): string {
  const header = ['UNIT', 'STANDING', 'STATE', 'REPAIRS', 'TIME', 'COST', ''];
  const rows = units.map((each) => {
    const { unit, standing, state, repairs, spending, message, goal } = each;
    return [
      unit,
      standing,
      state,
      String(repairs),
      elapsedText(each, Date.now()),
      costText(spending),
      firstLine(message || goal, 60),
    ];
  });
  return columns(style, header, rows, (cell, row, column) =>
    column === 1 ? style[COLOURS[units[row]?.standing ?? 'waiting']](cell) : cell,
  );
}

/** For a log, where nothing can be drawn over. */
export function changeText({ unit, standing, message, commit }: QueuedUnit): string {
  return line(`${unit} ${standing}${commit ? ` as ${shortHash(commit)}` : ''}${message && `: ${message}`}`);
}

export function backlogText(style: Style, result: BacklogResult, reports: readonly string[]): string {
  const { outcome, message, next, units, spending, branch } = result;
  const parked = units.filter(({ standing }) => standing === 'parked');
  return [
    units.length > 0 && unitsTable(style, units),
    ...parked.flatMap((unit) => [
      `\n${style.yellow.bold(`${line(unit.unit)} needs a person`)}`,
      indented([unit.message, ...(unit.failures ?? [])].join('\n'), '  '),
      `  ${nextLine(style, unit.next)}`,
    ]),
    `\n${resultColour(style, outcome).bold(OUTCOME_WORDS[outcome])} on ${line(branch)}: ${visible(message)}`,
    spendingLine(spending),
    ...reports.map((path) => `Report: ${line(path)}`),
    !parked.some((unit) => unit.next === next) && nextLine(style, next),
  ]
    .filter(Boolean)
    .join('\n');
}
