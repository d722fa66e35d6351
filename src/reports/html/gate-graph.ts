import type { Tier } from '../../core/check.ts';
import { TIERS } from '../../core/check.ts';
import type { GateResult } from '../../core/gate-result.ts';
import { durationText } from '../../core/wording.ts';
import { type Evidence, failingGates } from '../../units/evidence/evidence.ts';
import { notesOf, verdictWord } from '../../units/evidence/wording.ts';
import { type Content, type Markup, markup } from '../markup.ts';
import { badge, toneOf, trouble } from './gate.ts';

const TIER_NAMES: Record<Tier, string> = { T0: 'static', T1: 'suites', T2: 'scripts', T3: 'oracles' };

/** The gates in the order that they run, a column for each tier; then whatever is wrong now. */
export function gateGraph(evidence: Evidence): Content {
  const { gates } = evidence;
  const columns = TIERS.filter((tier) => gates.some((gate) => gate.tier === tier)).map(
    (tier) => markup`<li><h3>${tier} · ${TIER_NAMES[tier]}</h3>
      <ol>${gates.filter((gate) => gate.tier === tier).map((gate) => node(gate, evidence))}</ol></li>`,
  );
  const notes = gates.flatMap((gate) =>
    notesOf(gate).map((note) => markup`<li><b>${gate.id}</b> ${note}</li>`),
  );
  return (
    gates.length > 0 && [
      markup`<ol class="graph">${columns}</ol>`,
      failingGates(gates).map(trouble),
      notes.length > 0 && markup`<ul class="notes">${notes}</ul>`,
    ]
  );
}

function node(gate: GateResult, { plan, passes }: Evidence): Markup {
  const { id, check, verdict, detail, duration_ms } = gate;
  const purpose = plan?.gates[id];
  const history = passes.map(({ number, gates }) => {
    const then = gates.find((each) => each.id === id);
    return markup`<a class="${toneOf(then)}" href="#pass-${number}" title="Pass ${number}: ${then ? verdictWord(then) : 'not a gate yet'}">${number}</a>`;
  });
  return markup`<li class="node ${toneOf(gate)}">
    <p class="row"><span><b>${id}</b> ${check !== id && markup`<code>${check}</code>`}</span>${badge(gate)}</p>
    ${purpose && markup`<p>${purpose}</p>`}
    ${verdict && markup`<p class="quiet">${detail}${duration_ms !== undefined && ` · ${durationText(duration_ms)}`}</p>`}
    ${passes.length > 1 && markup`<p class="history quiet">Passes ${history}</p>`}
    </li>`;
}
