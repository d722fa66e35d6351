import { clip, count } from '../../core/text.ts';
import { durationText, timeText } from '../../core/wording.ts';
import type { Audit } from '../../reports/audit/audit.ts';
import type { Log } from '../../reports/log.ts';
import type { ProviderStats } from '../../reports/provider-stats.ts';
import type { Evidence } from '../../units/evidence/evidence.ts';
import { evidenceSummary, gateName, outcomeWord } from '../../units/evidence/wording.ts';
import { LEDGER_FILE, type LedgerRow } from '../../units/ledger/rows.ts';
import { nextLine } from './endings.ts';
import { line, resultColour, type Style } from './style.ts';

export function logText(style: Style, { unit, rows, more }: Log): string {
  if (rows.length === 0) return `No row${unit ? ` of ${line(unit)}` : ''} matches.`;
  const cells = rows.map(({ ts, uow, attempt, gate, check, verdict, tree, detail }) => {
    const pass = attempt === 0 ? 'check' : String(attempt);
    return [
      timeText(ts),
      uow,
      pass,
      gateName({ id: gate, check }),
      verdict,
      tree.slice(0, 7),
      clip(detail, 100),
    ];
  });
  const header = ['UTC', 'UNIT', 'PASS', 'GATE', 'VERDICT', 'TREE', 'DETAIL'];
  const paint = (cell: string, row: number, column: number): string =>
    header[column] === 'VERDICT' ? resultColour(style, rows[row]?.verdict ?? null)(cell) : cell;
  return columns(style, header, cells, paint) + (more ? '\nand earlier rows' : '');
}

export function statsText(style: Style, providers: readonly ProviderStats[]): string {
  if (providers.length === 0) return 'No call to a provider matches.';
  const repairs = [
    ...new Set(providers.flatMap(({ attempts }) => attempts.map(({ repair }) => repair))),
  ].sort((a, b) => a - b);
  const cells = providers.map(
    ({ provider, calls, attempts, shortcuts, limits, duration_ms, tokens, usd }) => [
      provider,
      String(calls),
      ...repairs.map((number) => {
        const found = attempts.find(({ repair }) => repair === number);
        return found
          ? `${found.green}/${found.tried} (${Math.round((100 * found.green) / found.tried)}%)`
          : '-';
      }),
      String(shortcuts),
      String(limits),
      durationText(duration_ms),
      tokens?.toLocaleString('en-US') ?? 'unknown',
      usd === null ? 'unknown' : `$${usd.toFixed(2)}`,
    ],
  );
  const attempts = repairs.map((number) => (number === 0 ? 'CHANGE' : `REPAIR ${number}`));
  const header = ['PROVIDER', 'CALLS', ...attempts, 'SHORTCUTS', 'LIMITS', 'TIME', 'TOKENS', 'COST'];
  const key =
    'A rate is the attempts that made the next pass green. A shortcut weakened a test or broke a rule.';
  return `${columns(style, header, cells)}\n${style.dim(key)}`;
}

export function ledgerText(style: Style, rows: readonly LedgerRow[]): string {
  if (rows.length === 0)
    return `${LEDGER_FILE} lists no unit.\n${nextLine(style, 'b3ubot ledger add U1 "the goal"')}`;
  const cells = rows.map(({ unit, state, step, tree, goal, after }) => [
    unit,
    state,
    step || '-',
    tree.slice(0, 7) || '-',
    after ? `${goal}  (after ${after})` : goal,
  ]);
  return columns(style, ['UNIT', 'STATE', 'STEP', 'TREE', 'GOAL'], cells);
}

export function auditText(style: Style, { rows, stamps, flaws, notes, next }: Audit): string {
  const scope = `${count(rows, 'row')} and ${count(stamps, 'stamp')}`;
  return [
    ...flaws.map(({ place, message }) => line(`${place}: ${message}`)),
    ...notes.map((note) => `Note: ${note}`),
    flaws.length > 0
      ? `${style.red.bold('The evidence does not hold')}: ${count(flaws.length, 'flaw')} in ${scope}`
      : `${style.green.bold('The evidence holds')}: ${scope}`,
    ...(next ? [nextLine(style, next)] : []),
  ].join('\n');
}

export function writtenText(style: Style, evidence: Evidence, file: string): string {
  const verdict = resultColour(style, evidence.outcome).bold(outcomeWord(evidence));
  return `${verdict}: ${line(evidenceSummary(evidence))}\nWrote ${line(file)}`;
}

type Paint = (cell: string, row: number, column: number) => string;

export function columns(
  style: Style,
  header: readonly string[],
  rows: readonly string[][],
  paint: Paint = (cell) => cell,
): string {
  const shown = rows.map((cells) => cells.map(line));
  const widths = header.map((name, at) =>
    shown.reduce((most, cells) => Math.max(most, cells[at]?.length ?? 0), name.length),
  );
  const padded = (cells: readonly string[]): string[] =>
    cells.map((cell, at) => cell.padEnd(widths[at] ?? 0));
  const body = shown.map((cells, row) => padded(cells).map((cell, column) => paint(cell, row, column)));
  return [
    style.dim(padded(header).join('  ').trimEnd()),
    ...body.map((cells) => cells.join('  ').trimEnd()),
  ].join('\n');
}
