import type { GateResult, ReportedFailure, Weakening } from '../../core/gate-result.ts';
import { outcomeOf } from '../../core/verdict.ts';
import { LOSS_WORDS, placeOf } from '../../core/wording.ts';
import { gateName, verdictWord } from '../../units/evidence/wording.ts';
import { type Content, type Markup, markup } from '../markup.ts';

const MOST_LISTED = 50;

/** The class that colours a gate. */
export function toneOf(gate: GateResult | undefined): string {
  return gate?.verdict ? outcomeOf([gate.verdict]) : 'idle';
}

export function badge(gate: GateResult): Markup {
  return markup`<span class="badge ${toneOf(gate)}">${verdictWord(gate)}</span>`;
}

/** Why a gate did not pass. */
export function trouble(gate: GateResult): Markup {
  const { detail, failures, weakened, excerpt, remedy } = gate;
  const items = [...failures.map(failureItem), ...weakened.map(lossItem)];
  return markup`<div class="trouble ${toneOf(gate)}">
    <p><b>${gateName(gate)}</b> ${detail}</p>
    ${items.length > 0 && someOf(items)}
    ${remedy && markup`<p>Next: <code>${remedy}</code></p>`}
    ${excerpt && markup`<details ${items.length === 0 && 'open'}><summary>Output</summary><pre>${excerpt}</pre></details>`}
    </div>`;
}

export function someOf(items: readonly Content[]): Markup {
  const rest = items.length - MOST_LISTED;
  const more = rest > 0 && markup`<li class="quiet">and ${rest} more, in the JSON report</li>`;
  return markup`<ul class="list">${items.slice(0, MOST_LISTED)}${more}</ul>`;
}

function failureItem(failure: ReportedFailure): Markup {
  const { id, message, details, line } = failure;
  const trace = details && details !== message;
  return markup`<li><code class="name">${id}</code> ${line !== undefined && markup`<span class="quiet">${placeOf(failure)}</span>`}
    <p>${message}</p>
    ${trace && markup`<details><summary>Trace</summary><pre>${details}</pre></details>`}</li>`;
}

function lossItem({ id, cause }: Weakening): Markup {
  return markup`<li><code class="name">${id}</code> ${LOSS_WORDS[cause]}</li>`;
}
