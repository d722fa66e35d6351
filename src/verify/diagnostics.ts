import type { GateResult, ReportedFailure, Weakening } from '../core/gate-result.ts';
import { isInSource } from '../core/gate-result.ts';
import { isUnder } from '../core/paths.ts';
import { clip, count } from '../core/text.ts';
import { formatPlace, WEAKENING_WORDS } from '../core/wording.ts';

const ROOM = 18_000;
const DO_THE_WORK =
  'Replace each shortcut with code that works for any input. If a test is wrong, say so and leave it failing.';

/**
 * What a model needs to mend these gates, in about 20 KB: every failure's name, place and message
 * first, then traces and output while there is room. Of an oracle it says only that it failed.
 */
export function formatDiagnostics(gates: readonly GateResult[], room = ROOM): string {
  const red = gates.filter(({ verdict }) => verdict === 'fail' || verdict === 'weakened');
  return red.map((gate) => describe(forAProvider(gate), room / red.length)).join('\n\n');
}

/** A gate's result, less all that would tell of held-out tests. */
export function forAProvider(gate: GateResult): GateResult {
  const { tier, held_out, failures, weakened } = gate;
  if (tier !== 'T3' && !held_out) return gate;
  const isOpen = ({ file }: ReportedFailure | Weakening): boolean =>
    tier !== 'T3' && !held_out?.some((top) => isUnder(top, file));
  return {
    ...gate,
    detail: 'It covers held-out tests too, which are not shown.',
    failures: failures.filter(isOpen),
    weakened: weakened.filter(isOpen),
    excerpt: undefined,
  };
}

function describe(gate: GateResult, room: number): string {
  const title = `Gate ${gate.id} (${gate.tier}, ${gate.check})`;
  if (gate.tier === 'T3' && gate.verdict === 'weakened')
    return `${title} is weakened: it passes only through edits to tests or to the runner's settings.`;
  if (gate.tier === 'T3') return `${title} failed. It is held out: its tests and its output are not shown.`;

  const heading = `${title}: ${gate.verdict}, exit code ${gate.exit_code ?? 'none'}. ${gate.detail}`;
  const items = [...gate.failures.map(failureLine), ...gate.weakened.map(lossLine)];
  const listed = fitting(items, room / 2);
  const rest = items.length > listed.length ? [`- and ${count(items.length - listed.length, 'other')}`] : [];
  const advice = gate.weakened.some(isInSource) ? [DO_THE_WORK] : [];
  const head = [clip(heading, 1000), ...listed, ...rest, ...advice].join('\n');

  const traces = gate.failures.flatMap(({ id, details }) => (details ? `--- ${id}\n${details}` : []));
  const shown = fitting(traces, (room - size(head)) * (gate.excerpt ? 0.6 : 1));
  const output = fitting(gate.excerpt?.split('\n') ?? [], room - size(head) - size(shown.join('\n')));
  return [
    head,
    ...shown,
    ...(output.length > 0 ? [`--- output, around its errors\n${output.join('\n')}`] : []),
  ].join('\n\n');
}

function failureLine(failure: ReportedFailure): string {
  const place = formatPlace(failure);
  return `- ${clip(failure.id, 300)}${place ? ` (${place})` : ''}: ${failure.message}`;
}

function lossLine({ id, cause, message, edits }: Weakening): string {
  const through = edits.length > 0 ? `, through ${clip(edits.join(', '), 300)}` : '';
  return `- ${clip(id, 300)} ${WEAKENING_WORDS[cause]}${through}${message ? ` (${message})` : ''}`;
}

function fitting(texts: readonly string[], room: number): string[] {
  let left = room;
  return texts.filter((text) => {
    left -= size(text) + 2;
    return left >= 0;
  });
}

function size(text: string): number {
  return Buffer.byteLength(text);
}
