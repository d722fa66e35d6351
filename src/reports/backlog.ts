import { join } from 'node:path';
import type { BacklogResult, QueuedUnit, Standing } from '../core/backlog.ts';
import { costText, elapsedText } from '../core/backlog.ts';
import { clip } from '../core/text.ts';
import { OUTCOME_WORDS, shortHash } from '../core/wording.ts';
import { replaceFile } from '../os/atomic-write.ts';
import { htmlPage, section } from './html/page.ts';
import { bullets, fenced, plain, table } from './markdown-text.ts';
import type { Markup } from './markup.ts';
import { markup } from './markup.ts';

const TONES: Record<Standing, string> = {
  landed: 'green',
  verified: 'green',
  landing: 'work',
  working: 'work',
  parked: 'needs_person',
  blocked: 'idle',
  ready: 'idle',
  waiting: 'idle',
};
const HEADER = ['Unit', 'Goal', 'Standing', 'Commit', 'Repairs', 'Time', 'Cost'];

/** Writes the report as Markdown and as HTML, and gives the two paths. */
export function writeBacklogReports(
  folder: string,
  result: BacklogResult,
): { markdown: string; html: string } {
  const paths = { markdown: join(folder, 'report.md'), html: join(folder, 'report.html') };
  replaceFile(paths.markdown, backlogMarkdown(result));
  replaceFile(paths.html, backlogHtml(result));
  return paths;
}

function cells(unit: QueuedUnit): string[] {
  const { goal, standing, commit, repairs, spending } = unit;
  return [
    unit.unit,
    goal,
    standing,
    commit ? shortHash(commit) : '-',
    String(repairs),
    elapsedText(unit, 0),
    costText(spending),
  ];
}

/** The parked units, then those that never started, each with the reason. */
function listUnsettled({ units }: BacklogResult): QueuedUnit[] {
  const having = (...standings: Standing[]): QueuedUnit[] =>
    units.filter(({ standing, message }) => message && standings.includes(standing));
  return [...having('parked'), ...having('blocked', 'waiting')];
}

function backlogMarkdown(result: BacklogResult): string {
  const { branch, outcome, message, units, spending, next } = result;
  const unsettled = listUnsettled(result).flatMap((unit) => [
    `### ${plain(unit.unit)}: ${plain(unit.goal)}`,
    `**${unit.standing}**: ${plain(unit.message)}`,
    bullets((unit.failures ?? []).map(plain)),
    unit.next && fenced(unit.next),
  ]);
  const ids = new Map(units.map(({ unit }, index) => [unit, `n${index}`]));
  const graph = units.flatMap(({ unit, standing, after }) => [
    `  ${ids.get(unit)}["${unit}: ${standing}"]`,
    ...after.flatMap((earlier) => (ids.has(earlier) ? `  ${ids.get(earlier)} --> ${ids.get(unit)}` : [])),
  ]);
  const blocks = [
    `# Backlog on ${plain(branch)}`,
    `**${OUTCOME_WORDS[outcome]}**: ${plain(message)}. Cost: ${plain(costText(spending))}.`,
    ...(unsettled.length > 0 ? ['## Needs a person', ...unsettled] : [next && fenced(next)]),
    '## Units',
    table(
      HEADER,
      units.map((unit) => cells(unit).map(plain)),
    ),
    '## Graph',
    fenced(['graph LR', ...graph].join('\n'), 'mermaid'),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

const OWN_STYLE = `
.units tr > * { padding: 0.4rem 0.9rem 0.4rem 0; border-top: 1px solid var(--line); white-space: nowrap; }
.units tr > :nth-child(2) { width: 100%; min-width: 12rem; white-space: normal; }
.units tr:first-child > * { border: 0; color: var(--quiet); font-size: 0.85rem; }
.wide { overflow-x: auto; }
svg rect { fill: var(--wash); stroke: var(--tone); }
svg text { fill: var(--ink); font-size: 13px; }
svg text + text { fill: var(--tone); font-size: 11px; }
svg path { fill: none; stroke: var(--quiet); }
`;

function backlogHtml(result: BacklogResult): string {
  const { branch, outcome, message, units, spending, next } = result;
  const unsettled = listUnsettled(result).map(
    (unit) => markup`<div class="trouble ${TONES[unit.standing]}">
<p><b>${unit.unit}</b> ${unit.goal}</p>
<p>${unit.standing}: ${unit.message}</p>
<ul class="notes">${unit.failures?.map((failure) => markup`<li>${failure}</li>`)}</ul>
${unit.next && markup`<pre>${unit.next}</pre>`}</div>`,
  );
  const rows = units.map(
    (unit) =>
      markup`<tr class="${TONES[unit.standing]}">${cells(unit).map(
        (cell, at) =>
          markup`<td>${HEADER[at] === 'Standing' ? markup`<span class="badge">${cell}</span>` : cell}</td>`,
      )}</tr>`,
  );
  const body = markup`<header>
<p class="eyebrow">b3ubot report · cost: ${costText(spending)}</p>
<h1>Backlog on ${branch}</h1>
<p class="banner ${outcome}"><strong>${OUTCOME_WORDS[outcome]}</strong> <span>${message}</span></p>
</header>
<main>${unsettled.length > 0 ? section('Needs a person', unsettled) : next && markup`<pre>${next}</pre>`}
${section('Units', markup`<div class="wide"><table class="units"><tr>${HEADER.map((name) => markup`<th>${name}</th>`)}</tr>${rows}</table></div>`)}
${section('Graph', markup`<div class="wide">${drawGraph(units)}</div>`)}</main>`;
  return htmlPage(`${OUTCOME_WORDS[outcome]} · Backlog on ${branch}`, body, OWN_STYLE);
}

const BOX = { width: 140, height: 40, across: 200, down: 52 };

/** Each unit stands one column to the right of the last one that it waits for, and level with it if there is room. */
function drawGraph(units: readonly QueuedUnit[]): Markup {
  const byName = new Map(units.map((unit) => [unit.unit, unit]));
  const places = new Map<string, { x: number; y: number }>();
  const taken = new Set<string>();
  function place(name: string): { x: number; y: number }[] {
    const unit = byName.get(name);
    const known = places.get(name);
    if (!unit || known) return known ? [known] : [];
    const earlier = unit.after.flatMap(place);
    const spot = { x: Math.max(1, ...earlier.map(({ x }) => x + BOX.across)), y: earlier[0]?.y ?? 1 };
    while (taken.has(`${spot.x} ${spot.y}`)) spot.y += BOX.down;
    taken.add(`${spot.x} ${spot.y}`);
    places.set(name, spot);
    return [spot];
  }
  const { width, height } = BOX;
  const shapes = units.flatMap(({ unit, standing, after, goal }) =>
    place(unit).map(({ x, y }) => {
      const lines = after.flatMap(place).map((from) => {
        const [start, end] = [from.y + height / 2, y + height / 2];
        return markup`<path d="M${from.x + width} ${start}C${x - 25} ${start} ${x - 35} ${end} ${x} ${end}m-6 -4l6 4l-6 4"/>`;
      });
      return markup`<g class="${TONES[standing]}"><title>${goal}</title>${lines}<rect x="${x}" y="${y}" width="${width}" height="${height}" rx="6"/>
<text x="${x + 10}" y="${y + 17}">${clip(unit, 17)}</text><text x="${x + 10}" y="${y + 32}">${standing}</text></g>`;
    }),
  );
  const far = (axis: 'x' | 'y'): number => Math.max(0, ...[...places.values()].map((spot) => spot[axis]));
  return markup`<svg role="img" aria-label="Which unit waits for which" width="${far('x') + width + 1}" height="${far('y') + height + 1}">${shapes}</svg>`;
}
