import { TIERS, type Tier } from '../../core/check.ts';
import type { GateResult, ReportedFailure, Weakening } from '../../core/gate-result.ts';
import { outcomeOf } from '../../core/verdict.ts';
import { durationText, formatPlace, WEAKENING_WORDS } from '../../core/wording.ts';
import { type Evidence, failingGates } from '../../units/evidence/evidence.ts';
import { gateName, gateNotes, verdictWord } from '../../units/evidence/wording.ts';
import { type Content, type Markup, markup } from '../markup.ts';

const MOST_LISTED = 50;

/** The class that colours a gate. */
export function gateTone(gate: GateResult | undefined): string {
  return gate?.verdict ? outcomeOf([gate.verdict]) : 'idle';
}

function badge(gate: GateResult): Markup {
  return markup`<span class="badge ${gateTone(gate)}">${verdictWord(gate)}</span>`;
}

/** Why a gate did not pass. */
export function failureSection(gate: GateResult): Markup {
  const { detail, failures, weakened, excerpt, remedy } = gate;
  const items = [...failures.map(failureItem), ...weakened.map(lossItem)];
  return markup`<div class="trouble ${gateTone(gate)}">
    <p><b>${gateName(gate)}</b> ${detail}</p>
    ${items.length > 0 && cappedList(items)}
    ${remedy && markup`<p>Next: <code>${remedy}</code></p>`}
    ${excerpt && markup`<details ${items.length === 0 && 'open'}><summary>Output</summary><pre>${excerpt}</pre></details>`}
    </div>`;
}

export function cappedList(items: readonly Content[]): Markup {
  const rest = items.length - MOST_LISTED;
  const more = rest > 0 && markup`<li class="quiet">and ${rest} more, in the JSON report</li>`;
  return markup`<ul class="list">${items.slice(0, MOST_LISTED)}${more}</ul>`;
}

function failureItem(failure: ReportedFailure): Markup {
  const { id, message, details, line } = failure;
  const trace = details && details !== message;
  return markup`<li><code class="name">${id}</code> ${line !== undefined && markup`<span class="quiet">${formatPlace(failure)}</span>`}
    <p>${message}</p>
    ${trace && markup`<details><summary>Trace</summary><pre>${details}</pre></details>`}</li>`;
}

function lossItem({ id, cause }: Weakening): Markup {
  return markup`<li><code class="name">${id}</code> ${WEAKENING_WORDS[cause]}</li>`;
}

const TIER_NAMES: Record<Tier, string> = { T0: 'static', T1: 'suites', T2: 'scripts', T3: 'oracles' };

/** The gates in the order that they run, a column for each tier; then whatever is wrong now. */
export function gateGraph(evidence: Evidence): Content {
  const { gates } = evidence;
  const columns = TIERS.filter((tier) => gates.some((gate) => gate.tier === tier)).map(
    (tier) => markup`<li><h3>${tier} · ${TIER_NAMES[tier]}</h3>
      <ol>${gates.filter((gate) => gate.tier === tier).map((gate) => node(gate, evidence))}</ol></li>`,
  );
  const notes = gates.flatMap((gate) =>
    gateNotes(gate).map((note) => markup`<li><b>${gate.id}</b> ${note}</li>`),
  );
  return (
    gates.length > 0 && [
      markup`<ol class="graph">${columns}</ol>`,
      failingGates(gates).map(failureSection),
      notes.length > 0 && markup`<ul class="notes">${notes}</ul>`,
    ]
  );
}

function node(gate: GateResult, { plan, passes }: Evidence): Markup {
  const { id, check, verdict, detail, duration_ms } = gate;
  const purpose = plan?.gates[id];
  const history = passes.map(({ number, gates }) => {
    const then = gates.find((each) => each.id === id);
    return markup`<a class="${gateTone(then)}" href="#pass-${number}" title="Pass ${number}: ${then ? verdictWord(then) : 'not a gate yet'}">${number}</a>`;
  });
  return markup`<li class="node ${gateTone(gate)}">
    <p class="row"><span><b>${id}</b> ${check !== id && markup`<code>${check}</code>`}</span>${badge(gate)}</p>
    ${purpose && markup`<p>${purpose}</p>`}
    ${verdict && markup`<p class="quiet">${detail}${duration_ms !== undefined && ` · ${durationText(duration_ms)}`}</p>`}
    ${passes.length > 1 && markup`<p class="history quiet">Passes ${history}</p>`}
    </li>`;
}
